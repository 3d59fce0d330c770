//! The arguments of a launch, as both back ends are given them.

/// Where one argument lies.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Passed {
    /// The address of a by-value argument, which may be unaligned.
    Value(*const u8),
    Slice {
        data: *mut u8,
        len: usize,
        element_size: usize,
        writable: bool,
    },
}

impl Passed {
    /// The address of a value, or of a slice's first element.
    pub fn address(&self) -> *const u8 {
        match *self {
            Self::Value(value) => value,
            Self::Slice { data, .. } => data,
        }
    }
}
