//! What `#[derive(DeviceCopy)]` calls, and the same `impl`s written by hand for `Ordering`.

use super::{Described, DeviceCopy, Form, Words, words_of};
use crate::compile::input::{RustType, ordering_layout};
use crate::compile::ir::{Definition, StructKind, Type};
use crate::sim;
use std::any::{TypeId, type_name};
use std::cmp::Ordering;
use std::sync::Arc;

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

/// The layout of the `#[repr(C)]` struct `T`, from its fields and its alignment.
pub fn struct_layout<T: DeviceCopy>(
    name: &'static str,
    fields: Vec<(String, Type)>,
    module: &'static str,
    visibilities: &'static [&'static str],
) -> Type {
    with_definition::<T>(Type::structure(name, StructKind::Named, fields, align_of::<T>()), module, visibilities)
}

pub fn enum_layout<Integer: DeviceCopy, T: DeviceCopy>(name: &'static str, variants: &[T]) -> Type {
    let kind = StructKind::Enum(variants.iter().flat_map(words_of).collect());
    // An enum is laid out as a struct with one integer field. The field is private to no real module, so that no code
    // can name it.
    with_definition::<T>(Type::structure(name, kind, vec![("value".into(), Integer::layout())], 1), "", &["self"])
}

fn with_definition<T: DeviceCopy>(mut ty: Type, module: &'static str, visibilities: &'static [&'static str]) -> Type {
    let clone = |words: &[u64]| sim::unless_it_panics(|| words_of(&T::clone(&T::read(&mut Words::new(words)))));
    if let Type::Struct(layout) = &mut ty {
        let definition = Definition { id: TypeId::of::<T>(), path: type_name::<T>(), module, visibilities, clone };
        Arc::make_mut(layout).definition = Some(definition);
    }
    ty
}

const ORDERINGS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

#[diagnostic::do_not_recommend]
// SAFETY: it is described as the one integer that it is, and `Equal` is 0.
unsafe impl Described for Ordering {
    type Itself = Self;
    type Shown = Self;
    type Viewed = Self;
    const FORM: Form = Form::Named;

    fn ty() -> RustType {
        RustType::Data(Self::layout())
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
