//! Views and casts. A view lists the position of each of its elements, so it shares no arithmetic with warpsmith's.

use std::ops::{Index, IndexMut, Range};

pub struct NdViewMut<'a, T, const N: usize> {
    elements: &'a mut [T],
    shape: [usize; N],
    /// Each index, with the position of its element.
    cells: Vec<([usize; N], usize)>,
}

impl<T, const N: usize> NdViewMut<'_, T, N> {
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    pub fn permuted(mut self, axes: [usize; N]) -> Self {
        self.shape = axes.map(|axis| self.shape[axis]);
        self.cells.iter_mut().for_each(|(index, _)| *index = axes.map(|axis| index[axis]));
        self
    }

    pub fn narrow(mut self, axis: usize, range: Range<usize>) -> Self {
        let len = self.shape[axis];
        assert!(
            range.start <= range.end && range.end <= len,
            "the range {range:?} does not fit axis {axis}, whose len is {len}"
        );
        self.shape[axis] = range.len();
        self.cells.retain(|(index, _)| range.contains(&index[axis]));
        self.cells.iter_mut().for_each(|(index, _)| index[axis] -= range.start);
        self
    }

    fn check(&self, index: &[usize]) {
        for (axis, (index, len)) in index.iter().zip(&self.shape).enumerate() {
            assert!(index < len, "index out of bounds along axis {axis}: the len is {len} but the index is {index}");
        }
    }

    fn position(&self, index: [usize; N]) -> usize {
        self.check(&index);
        self.cells.iter().find(|(known, _)| *known == index).expect("each index within the shape has a cell").1
    }
}

impl<T> NdViewMut<'_, T, 2> {
    pub fn at_mut(&mut self, row: usize) -> NdViewMut<'_, T, 1> {
        self.check(&[row]);
        let cells =
            self.cells.iter().filter(|(index, _)| index[0] == row).map(|&([_, col], position)| ([col], position));
        NdViewMut { cells: cells.collect(), shape: [self.shape[1]], elements: self.elements }
    }
}

impl<T, const N: usize> Index<[usize; N]> for NdViewMut<'_, T, N> {
    type Output = T;

    fn index(&self, index: [usize; N]) -> &T {
        &self.elements[self.position(index)]
    }
}

impl<T, const N: usize> IndexMut<[usize; N]> for NdViewMut<'_, T, N> {
    fn index_mut(&mut self, index: [usize; N]) -> &mut T {
        &mut self.elements[self.position(index)]
    }
}

/// Programs make only views that do not overlap, and cast only integers, to narrower ones.
pub trait Views<T> {
    fn view_strided_mut(&mut self, shape: [usize; 2], strides: [usize; 2]) -> NdViewMut<'_, T, 2>;
    fn view_mut(&mut self, shape: [usize; 2]) -> NdViewMut<'_, T, 2>;
    fn cast<U: super::collectives::Integer>(&self) -> &[U];
    fn cast_mut<U: super::collectives::Integer>(&mut self) -> &mut [U];
}

impl<T> Views<T> for [T] {
    fn view_strided_mut(&mut self, shape: [usize; 2], strides: [usize; 2]) -> NdViewMut<'_, T, 2> {
        let indices = (0..shape[0]).flat_map(|row| (0..shape[1]).map(move |col| [row, col]));
        let cells = Vec::from_iter(indices.map(|[row, col]| ([row, col], row * strides[0] + col * strides[1])));
        if let (Some(&(_, last)), len) = (cells.last(), self.len()) {
            assert!(last < len, "the view reaches element {last}, but the slice has {len}");
        }
        NdViewMut { elements: self, shape, cells }
    }

    fn view_mut(&mut self, shape: [usize; 2]) -> NdViewMut<'_, T, 2> {
        let (count, len) = (shape[0] * shape[1], self.len());
        assert!(count == len, "the view's shape has {count} elements, but the slice has {len}");
        self.view_strided_mut(shape, [shape[1], 1])
    }

    fn cast<U: super::collectives::Integer>(&self) -> &[U] {
        // SAFETY: programs cast only integers, whose bytes are all initialised and may be any.
        unsafe { self.align_to() }.1
    }

    fn cast_mut<U: super::collectives::Integer>(&mut self) -> &mut [U] {
        // SAFETY: as in `cast`.
        unsafe { self.align_to_mut() }.1
    }
}
