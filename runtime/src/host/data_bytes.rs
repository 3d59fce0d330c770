//! Reads values as bytes, without their padding.

use crate::compile::ir::Type;
use std::ops::Range;

/// Which bytes of a type are not padding. Padding may be uninitialised, so Rust must not read it.
pub(super) struct DataBytes {
    runs: Vec<Range<usize>>,
    /// The size of the type, with its padding.
    pub size: usize,
}

impl DataBytes {
    pub fn of(ty: &Type) -> Self {
        let mut data_bytes = Self { runs: Vec::new(), size: ty.size() };
        data_bytes.add(ty, 0);
        data_bytes
    }

    fn add(&mut self, ty: &Type, at: usize) {
        match ty {
            _ if ty.size() == 0 => {}
            Type::Array(element, len) => (0..*len).for_each(|i| self.add(element, at + i * element.size())),
            Type::Struct(layout) => layout.fields.iter().for_each(|field| self.add(&field.ty, at + field.offset)),
            _ => match self.runs.last_mut() {
                Some(run) if run.end == at => run.end += ty.size(),
                _ => self.runs.push(at..at + ty.size()),
            },
        }
    }

    /// Appends the bytes of a value, with zeros for padding.
    ///
    /// # Safety
    ///
    /// `value` must point to a value of the type. It need not be aligned.
    #[inline]
    pub unsafe fn append(&self, value: *const u8, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        for run in &self.runs {
            bytes.resize(start + run.start, 0);
            // SAFETY: the run lies in the value, and holds no padding.
            bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(value.add(run.start), run.len()) });
        }
        bytes.resize(start + self.size, 0);
    }
}
