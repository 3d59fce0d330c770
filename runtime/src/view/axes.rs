//! The arithmetic of shapes and strides. Lowering has its own, in `compile/lower/methods/`.

use crate::compile::ir::ViewFlaw;
use std::ops::{Bound, RangeBounds};

/// Where each index of a view leads, in elements. Every index within `shape` leads into the slice that the axes were
/// checked against. The sums wrap, since an empty view may have any strides.
#[derive(Clone, Copy)]
pub(crate) struct Axes<const N: usize> {
    pub offset: usize,
    pub shape: [usize; N],
    pub strides: [usize; N],
}

impl<const N: usize> Axes<N> {
    pub const EMPTY: Self = Self { offset: 0, shape: [0; N], strides: [0; N] };

    /// The axes in which the last runs fastest, and the number of their elements.
    fn row_by_row(shape: [usize; N]) -> Result<(Self, usize), ViewFlaw> {
        const { assert!(1 <= N && N <= 6, "a view has 1 to 6 axes") };
        let (mut strides, mut count) = ([0; N], 1usize);
        for axis in (0..N).rev() {
            strides[axis] = count;
            count = count.checked_mul(shape[axis]).ok_or(ViewFlaw::TooLarge)?;
        }
        Ok((Self { offset: 0, shape, strides }, count))
    }

    /// The axes of a view over `len` elements: over exactly those, unless `strides` are given.
    pub fn new(len: usize, shape: [usize; N], strides: Option<[usize; N]>, mutable: bool) -> Result<Self, ViewFlaw> {
        let (axes, count) = Self::row_by_row(shape)?;
        let Some(strides) = strides else {
            return if count == len { Ok(axes) } else { Err(ViewFlaw::Count { count, len }) };
        };
        let axes = Self { strides, ..axes };
        if count == 0 {
            return Ok(axes);
        }
        let last =
            (0..N).try_fold(0usize, |last, axis| last.checked_add((shape[axis] - 1).checked_mul(strides[axis])?));
        match (last.ok_or(ViewFlaw::TooLarge)?, mutable) {
            (last, _) if last >= len => Err(ViewFlaw::Reach { last, len }),
            (_, true) => {
                (0..N).find(|&axis| axes.may_overlap(axis)).map_or(Ok(axes), |axis| Err(ViewFlaw::Overlap { axis }))
            }
            (_, false) => Ok(axes),
        }
    }

    /// Whether a step along `axis` may stay within what the axes of smaller strides cover.
    fn may_overlap(&self, axis: usize) -> bool {
        let inner = (0..N).filter(|&other| (self.strides[other], other) < (self.strides[axis], axis));
        let covered: usize = inner.map(|other| (self.shape[other] - 1) * self.strides[other]).sum();
        self.shape[axis] > 1 && self.strides[axis] <= covered
    }

    pub fn len(&self) -> usize {
        self.shape.iter().fold(1, |len, &extent| len.wrapping_mul(extent))
    }

    /// The position of the element at `index`, or of the first one with these leading indices.
    #[inline]
    pub fn position(&self, index: &[usize]) -> Result<usize, ViewFlaw> {
        // Iterators are slow in the debug builds that tests run.
        let (mut position, mut axis) = (self.offset, 0);
        while axis < index.len() {
            if index[axis] >= self.shape[axis] {
                return Err(ViewFlaw::Index { axis, index: index[axis], len: self.shape[axis] });
            }
            position = position.wrapping_add(index[axis].wrapping_mul(self.strides[axis]));
            axis += 1;
        }
        Ok(position)
    }

    /// Fixes the first axis. `REST` is one less than `N`.
    pub fn at<const REST: usize>(&self, index: usize) -> Result<Axes<REST>, ViewFlaw> {
        let [shape, strides] = [self.shape, self.strides].map(|all| std::array::from_fn(|axis| all[axis + 1]));
        Ok(Axes { offset: self.position(&[index])?, shape, strides })
    }

    pub fn narrow(mut self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self, ViewFlaw> {
        let len = *self.shape.get(axis).ok_or(ViewFlaw::Axis { axis, rank: N })?;
        let after = |bound: &usize| *bound as u128 + 1;
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(before) => after(before),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => after(last),
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => len as u128,
        };
        let fits = start <= end && end <= len as u128;
        let [start, end] = [start, end].map(|bound| usize::try_from(bound).unwrap_or(usize::MAX));
        if !fits {
            return Err(ViewFlaw::Part { axis, start, end, len });
        }
        self.offset = self.offset.wrapping_add(start.wrapping_mul(self.strides[axis]));
        self.shape[axis] = end - start;
        Ok(self)
    }

    pub fn permuted(self, axes: [usize; N]) -> Result<Self, ViewFlaw> {
        if !(0..N).all(|axis| axes.contains(&axis)) {
            return Err(ViewFlaw::Permutation);
        }
        Ok(Self { shape: axes.map(|axis| self.shape[axis]), strides: axes.map(|axis| self.strides[axis]), ..self })
    }
}
