//! A slice argument or a shared array, as a row of cells: one for each scalar in it.

use super::check::Shadow;
use super::{Input, Job};
use crate::ir::{Source, StructKind, Type};
use std::fmt::Write;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Kind {
    ReadOnly,
    Global,
    Shared,
}

/// How the bytes of elements divide into cells.
enum Cells {
    /// All have `1 << shift` bytes, and there is no padding.
    Even { shift: u32 },
    /// The bytes of each cell of one element.
    Uneven(Vec<Range<usize>>),
}

pub(super) struct Region {
    pub start: usize,
    pub bytes: usize,
    pub kind: Kind,
    pub name: String,
    shape: Vec<usize>,
    element: Type,
    pub element_size: usize,
    pub element_align: usize,
    pub has_scalar_elements: bool,
    cells: Cells,
    pub shadow: Shadow,
}

impl Region {
    pub fn new(start: *const u8, kind: Kind, name: &str, shape: &[usize], element: Type) -> Self {
        let (element_size, element_align) = (element.size(), element.align());
        let mut scalars = Vec::new();
        list_scalars(&element, 0, &mut scalars);
        let has_scalar_elements = scalars.len() == 1;
        let width = scalars.first().map_or(1, Range::len);
        let even = scalars.len() * width == element_size && scalars.iter().all(|scalar| scalar.len() == width);
        let cells = if even { Cells::Even { shift: width.ilog2() } } else { Cells::Uneven(scalars) };
        let bytes = shape.iter().fold(element_size, |bytes, &extent| bytes.saturating_mul(extent));
        let (start, name, shape, shadow) = (start as usize, name.into(), shape.into(), Shadow::default());
        Self {
            start,
            bytes,
            kind,
            name,
            shape,
            element,
            element_size,
            element_align,
            has_scalar_elements,
            cells,
            shadow,
        }
    }

    /// The slices of a launch that lie in global memory, with their positions among its arguments.
    pub fn of_arguments<'a>(job: &'a Job) -> impl Iterator<Item = (usize, Self)> + 'a {
        job.kernel.parameters.iter().filter_map(|parameter| {
            let Source::Pointer(argument) = parameter.source else { return None };
            let Input::Slice { data, len, writable, .. } = job.arguments[argument] else { return None };
            let variable = job.kernel.variable(parameter.var);
            let kind = if writable { Kind::Global } else { Kind::ReadOnly };
            Some((argument, Self::new(data, kind, &variable.name, &[len], variable.ty.element()?.clone())))
        })
    }

    #[inline(always)]
    pub fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.start) < self.bytes
    }

    /// The cells within `size` bytes from `address`.
    #[inline(always)]
    pub fn cells(&self, address: usize, size: usize) -> Range<usize> {
        let offset = address - self.start;
        match &self.cells {
            Cells::Even { shift } => offset >> shift..(offset + size) >> shift,
            Cells::Uneven(scalars) => self.cells_before(offset, scalars)..self.cells_before(offset + size, scalars),
        }
    }

    fn cells_before(&self, offset: usize, scalars: &[Range<usize>]) -> usize {
        let within = scalars.partition_point(|scalar| scalar.start < offset % self.element_size);
        offset / self.element_size * scalars.len() + within
    }

    /// The offsets of a cell's bytes.
    #[inline]
    pub fn bytes_of(&self, cell: usize) -> Range<usize> {
        match &self.cells {
            Cells::Even { shift } => cell << shift..(cell + 1) << shift,
            Cells::Uneven(scalars) => {
                let (element, scalar) = (cell / scalars.len() * self.element_size, &scalars[cell % scalars.len()]);
                element + scalar.start..element + scalar.end
            }
        }
    }

    /// A cell as the user would write it: `tile[[1, 2]].x`.
    pub fn place(&self, cell: usize) -> String {
        let offset = self.bytes_of(cell).start;
        let (mut flat, mut index) = (offset / self.element_size, self.shape.clone());
        for along in index.iter_mut().rev() {
            (flat, *along) = (flat / *along, flat % *along);
        }
        let mut place = match index[..] {
            [only] => format!("{}[{only}]", self.name),
            _ => format!("{}[{index:?}]", self.name),
        };
        name_part(&self.element, offset % self.element_size, &mut place);
        place
    }
}

fn list_scalars(ty: &Type, offset: usize, scalars: &mut Vec<Range<usize>>) {
    match ty {
        _ if ty.size() == 0 => {}
        Type::Array(element, len) => {
            (0..*len).for_each(|n| list_scalars(element, offset + n * element.size(), scalars))
        }
        Type::Struct(layout) => {
            layout.fields.iter().for_each(|field| list_scalars(&field.ty, offset + field.offset, scalars));
        }
        _ => scalars.push(offset..offset + ty.size()),
    }
}

fn name_part(ty: &Type, offset: usize, place: &mut String) {
    match ty {
        Type::Array(element, _) => {
            _ = write!(place, "[{}]", offset / element.size());
            name_part(element, offset % element.size(), place);
        }
        Type::Struct(layout) if layout.kind == StructKind::Named => {
            if let Some(field) = layout.fields.iter().find(|field| offset < field.offset + field.ty.size()) {
                _ = write!(place, ".{}", field.name);
                name_part(&field.ty, offset - field.offset, place);
            }
        }
        _ => {}
    }
}
