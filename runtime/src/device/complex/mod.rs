//! `num_complex::Complex` in device code. The simulator runs that crate's own code, and a GPU the counterparts here.
//!
//! A counterpart rounds where the original does, and keeps the same signs of zero, so that both give the same bits.

mod methods;
mod operators;

pub(crate) use methods::counterpart;
pub(crate) use operators::counterpart_of_operator;

use crate::compile::input::{Callee, RustType};
use crate::compile::ir::Type;
use crate::reflect::{Described, Form, Function, Words, layout_of, struct_layout};
use crate::{Call, DeviceCopy, Float};
use num_complex::Complex;

#[diagnostic::do_not_recommend]
// SAFETY: it is `#[repr(C)]`, with these two fields.
unsafe impl<T: Float> Described for Complex<T> {
    type Itself = Self;
    type Shown = Self;
    type Viewed = Self;
    const FORM: Form = Form::Named;
    const HAS_PLAIN_OPERATORS: bool = true;

    fn ty() -> RustType {
        let fields = vec![("re".into(), T::layout()), ("im".into(), T::layout())];
        RustType::Data(struct_layout::<Self>("Complex", fields, "num_complex", &["", ""]))
    }

    fn write(&self, words: &mut Vec<u64>) {
        self.re.write(words);
        self.im.write(words);
    }

    fn read(words: &mut Words) -> Self {
        Self { re: T::read(words), im: T::read(words) }
    }

    fn blank() -> Self {
        Self { re: T::ZERO, im: T::ZERO }
    }
}

#[diagnostic::do_not_recommend]
// SAFETY: zero is a value of both fields, and the layout is C's.
unsafe impl<T: Float> DeviceCopy for Complex<T> {
    fn layout() -> Type {
        layout_of::<Self>()
    }
}

/// The device function that `_call` would call.
fn callee_of<R, F: Function>(_call: fn() -> Call<R, F>) -> Callee {
    F::callee()
}
