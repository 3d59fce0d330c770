//! Describes numbers, arrays, `Option`s, references, tuples and ranges.

use super::{Described, DeviceCopy, Form, Use, Words, device_reference, device_value};
use crate::compile::input::RustType;
use crate::compile::ir::{Scalar, Type};
use std::ops::Range;
use std::panic::Location;

macro_rules! scalars {
    ($($ty:ty: $scalar:ident, $to_word:expr, $from_word:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: each row names the scalar of its type, of which zero is a value.
        unsafe impl Described for $ty {
            type Itself = Self;
            type Shown = Self;
            type Viewed = Self;
            const FORM: Form = Form::Scalar;

            fn ty() -> RustType {
                RustType::Data(Self::layout())
            }

            fn write(&self, words: &mut Vec<u64>) {
                words.push(Scalar::$scalar.word($to_word(*self) as i128));
            }

            fn read(words: &mut Words) -> Self {
                $from_word(words.word())
            }

            fn blank() -> Self {
                Self::default()
            }
        }

        #[diagnostic::do_not_recommend]
        // SAFETY: zero is a value of every scalar, and `Scalar::size` gives each its size on a 64-bit host.
        unsafe impl DeviceCopy for $ty {
            fn layout() -> Type {
                Scalar::$scalar.into()
            }
        }
    )*};
    ($($ty:ty: $scalar:ident),*) => {
        scalars! { $($ty: $scalar, std::convert::identity, |word| word as $ty;)* }
    };
}

scalars!(i8: I8, i16: I16, i32: I32, i64: I64, isize: I64, u8: U8, u16: U16, u32: U32, u64: U64, usize: U64);
scalars! {
    bool: Bool, u8::from, |word| word != 0;
    half::f16: F16, half::f16::to_bits, |word| half::f16::from_bits(word as u16);
    half::bf16: Bf16, half::bf16::to_bits, |word| half::bf16::from_bits(word as u16);
    f32: F32, f32::to_bits, |word| f32::from_bits(word as u32);
    f64: F64, f64::to_bits, f64::from_bits;
}

#[diagnostic::do_not_recommend]
// SAFETY: it is described by its elements, and is data only if they are.
unsafe impl<T: Described, const N: usize> Described for [T; N] {
    type Itself = Self;
    type Shown = [T::Shown; N];
    type Viewed = Self;
    const FORM: Form = if T::FORM.is_data() { Form::Array } else { Form::Other };
    const HOLDS_NAMED: bool = T::HOLDS_NAMED;

    fn ty() -> RustType {
        RustType::Array(Box::new(T::ty()), N)
    }

    fn write(&self, words: &mut Vec<u64>) {
        self.iter().for_each(|element| element.write(words));
    }

    fn read(words: &mut Words) -> Self::Shown {
        std::array::from_fn(|_| T::read(words))
    }

    fn blank() -> Self {
        std::array::from_fn(|_| T::blank())
    }
}

#[diagnostic::do_not_recommend]
// SAFETY: an array is its elements, one after another.
unsafe impl<T: DeviceCopy, const N: usize> DeviceCopy for [T; N] {
    fn layout() -> Type {
        T::layout().array(N)
    }
}

#[diagnostic::do_not_recommend]
// SAFETY: it is described by its parts.
unsafe impl<T: Described> Described for Option<T> {
    type Itself = Self;
    type Shown = Option<T::Shown>;
    type Viewed = Option<T::Viewed>;
    const HOLDS_NAMED: bool = T::HOLDS_NAMED;

    fn ty() -> RustType {
        RustType::Option(Box::new(T::ty()))
    }

    fn write(&self, words: &mut Vec<u64>) {
        words.push(self.is_some().into());
        match self {
            Some(payload) => payload.write(words),
            // A blank reference leaks its referent, so a `Some` makes none.
            None => device_value::<T>().write(words),
        }
    }

    fn bytes(&self) -> usize {
        self.as_ref().map_or(size_of::<Self>(), T::bytes)
    }

    #[inline]
    fn note_referents(&self, how: Use, at: &'static Location<'static>) {
        if let Some(payload) = self {
            payload.note_referents(how.of_parts(), at);
        }
    }

    fn read(words: &mut Words) -> Self::Shown {
        let is_some = words.word() != 0;
        is_some.then_some(T::read(words))
    }

    fn blank() -> Self {
        None
    }
}

macro_rules! references {
    ($($mutable:literal $($keyword:ident)?),*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: it is described by its parts.
        unsafe impl<'a, T: Described> Described for &'a $($keyword)? T {
            type Itself = Self;
            type Shown = T::Shown;
            type Viewed = &'a $($keyword)? T::Viewed;
            const HOLDS_NAMED: bool = T::HOLDS_NAMED;

            fn ty() -> RustType {
                RustType::Ref { mutable: $mutable, to: Box::new(T::ty()) }
            }

            fn write(&self, words: &mut Vec<u64>) {
                T::write(self, words);
            }

            fn bytes(&self) -> usize {
                T::bytes(self)
            }

            #[inline(always)]
            fn note_referents(&self, how: Use, at: &'static Location<'static>) {
                how.of_referent().note::<T>(self, at);
            }

            fn read(words: &mut Words) -> T::Shown {
                T::read(words)
            }

            fn blank() -> Self {
                device_reference()
            }
        }
    )*};
}

references!(false, true mut);

macro_rules! tuples {
    ($(($($part:ident $position:tt),*))*) => {$(
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple has no parts")]
        #[diagnostic::do_not_recommend]
        // SAFETY: it is described by its parts.
        unsafe impl<$($part: Described),*> Described for ($($part,)*) {
            type Itself = Self;
            type Shown = ($($part::Shown,)*);
            type Viewed = ($($part::Viewed,)*);
            const HOLDS_NAMED: bool = false $(|| $part::HOLDS_NAMED)*;

            fn ty() -> RustType {
                RustType::Tuple(vec![$($part::ty()),*])
            }

            fn write(&self, words: &mut Vec<u64>) {
                $(self.$position.write(words);)*
            }

            fn bytes(&self) -> usize {
                0usize $(.saturating_add(self.$position.bytes()))*
            }

            #[inline]
            fn note_referents(&self, how: Use, at: &'static Location<'static>) {
                $(self.$position.note_referents(how.of_parts(), at);)*
            }

            fn read(words: &mut Words) -> Self::Shown {
                ($($part::read(words),)*)
            }

            fn blank() -> Self {
                ($($part::blank(),)*)
            }
        }
    )*};
}

tuples! {
    () (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6) (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

#[diagnostic::do_not_recommend]
// SAFETY: it is described by its parts.
unsafe impl<T: Described> Described for Range<T> {
    type Itself = Self;
    type Shown = Range<T::Shown>;
    type Viewed = Self;
    const HOLDS_NAMED: bool = T::HOLDS_NAMED;

    fn ty() -> RustType {
        RustType::Range(Box::new(T::ty()))
    }

    fn write(&self, words: &mut Vec<u64>) {
        (&self.start, &self.end).write(words);
    }

    fn read(words: &mut Words) -> Self::Shown {
        T::read(words)..T::read(words)
    }

    fn blank() -> Self {
        T::blank()..T::blank()
    }
}
