//! What `#[derive(DeviceCopy)]` calls, and what it would write for `Ordering`.

use super::{Described, DeviceCopy, Form, Words, words_of};
use crate::compile::input::{Ty, ordering_layout};
use crate::compile::ir::{StructKind, Type};
use std::cmp::Ordering;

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
    let layout = T::ty().stored().expect("the derive describes its type as data");
    // Buffers are read and written by this layout.
    assert_eq!(layout.size(), size_of::<T>(), "the derive describes its type with the size that rustc gives it");
    layout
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

const ORDERINGS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

#[diagnostic::do_not_recommend]
// SAFETY: it is described as the one integer that it is, and `Equal` is 0.
unsafe impl Described for Ordering {
    type Erased = Self;
    type Shown = Self;
    type Viewed = Self;
    const FORM: Form = Form::Named;

    fn ty() -> Ty {
        Ty::Data(Self::layout())
    }

    fn write(&self, words: &mut Vec<u64>) {
        (*self as i8).write(words);
    }

    fn read(words: &mut Words) -> Self {
        words.variant(ORDERINGS)
    }

    fn blank() -> Self {
        Self::Equal
    }
}

#[diagnostic::do_not_recommend]
// SAFETY: it is `#[repr(i8)]`, and `Equal` is 0.
unsafe impl DeviceCopy for Ordering {
    fn layout() -> Type {
        ordering_layout()
    }
}
