//! What `#[derive(DeviceCopy)]` calls.

use super::{Described, DeviceCopy, Words, words_of};
use crate::ir::{StructKind, Type};

/// What a struct's methods need of a field, so that one call checks its type for all of them.
pub struct Field<T> {
    layout: fn() -> Type,
    write: fn(&T, &mut Vec<u64>),
    read: fn(&mut Words) -> T,
}

#[inline]
pub fn struct_field<S, T: DeviceCopy>(_: impl Fn(&S) -> &T) -> Field<T> {
    Field { layout: T::layout, write: T::write, read: T::read }
}

impl<T> Field<T> {
    pub fn named(self, name: &str) -> (String, Type) {
        (name.into(), (self.layout)())
    }

    #[inline]
    pub fn write(self, value: &T, words: &mut Vec<u64>) {
        (self.write)(value, words);
    }

    #[inline]
    pub fn read(self, words: &mut Words) -> T {
        (self.read)(words)
    }
}

pub fn layout_of<T: Described>() -> Type {
    T::ty().stored().expect("the derive describes its type as data")
}

/// `T` is `#[repr(C)]`, so its fields and its alignment give its layout.
pub fn struct_layout<T>(name: &'static str, fields: Vec<(String, Type)>) -> Type {
    Type::structure(name, StructKind::Named, fields, align_of::<T>())
}

pub fn enum_layout<Integer: DeviceCopy, T: Described>(name: &'static str, variants: &[T]) -> Type {
    Type::structure(
        name,
        StructKind::Enum(variants.iter().flat_map(words_of).collect()),
        vec![("value".into(), Integer::layout())],
        1,
    )
}
