//! Describes a `#[device(cuda = "..")]` function.

use crate::compile::ir::{Code, Effects, Native, Scalar, Space};
use crate::reflect::DeviceCopy;

/// What CUDA C can take and return by value.
#[diagnostic::on_unimplemented(
    message = "CUDA C takes and returns numbers and `bool`s, and takes slices, but not a `{Self}`"
)]
pub trait ForeignValue: DeviceCopy {}

#[diagnostic::do_not_recommend]
impl<T: crate::Scalar> ForeignValue for T {}
#[diagnostic::do_not_recommend]
impl ForeignValue for bool {}

pub struct Foreign(Native);

impl Foreign {
    pub fn new(name: &str, code: &str) -> Self {
        let mut lines = code.lines().filter(|line| !line.trim().is_empty()).peekable();
        let margin = lines.peek().map_or("", |first| &first[..first.len() - first.trim_start().len()]);
        let body: Vec<_> = lines.map(|line| line.strip_prefix(margin).unwrap_or(line)).collect();
        // The prefix keeps the user's name apart from CUDA's names, and the hash apart from other hand-written
        // functions.
        let name: String = name.chars().filter(char::is_ascii).collect();
        let hash = code.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        Self(Native::new(&format!("cuda_{name}_{hash:08x}"), &[], None, Effects::FOREIGN, Code::Body(body.join("\n"))))
    }

    pub fn scalar<T: ForeignValue>(mut self, name: &str) -> Self {
        self.0.parameters.push((name.into(), T::layout()));
        self
    }

    pub fn slice<T: DeviceCopy>(mut self, name: &str) -> Self {
        self.0
            .parameters
            .extend([(name.into(), T::layout().pointer(Space::Any)), (format!("{name}_len"), Scalar::U64.into())]);
        self
    }

    pub fn result<T: ForeignValue>(self) -> Self {
        Self(Native { result: T::layout().as_scalar(), ..self.0 })
    }

    pub fn finish(self) -> Native {
        self.0
    }
}
