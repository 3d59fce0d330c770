//! What `#[derive(DeviceCopy)]` calls.

use super::{Described, DeviceCopy, Words, words_of};
use crate::ir::{StructKind, Type};

pub fn field<T: DeviceCopy>(name: &str) -> (String, Type) {
    (name.into(), T::layout())
}

pub fn read_field<T: Described<Shown = T>>(words: &mut Words) -> T {
    T::read(words)
}

/// `T` is `#[repr(C)]`, so its fields and its alignment give its layout.
pub fn struct_layout<T>(name: &'static str, fields: Vec<(String, Type)>) -> Type {
    Type::structure(name, StructKind::Named, fields, align_of::<T>())
}

pub fn enum_layout<Integer: DeviceCopy, T: Described>(name: &'static str, variants: &[T]) -> Type {
    Type::structure(
        name,
        StructKind::Enum(variants.iter().flat_map(words_of).collect()),
        vec![field::<Integer>("value")],
        1,
    )
}
