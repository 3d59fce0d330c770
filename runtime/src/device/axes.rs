//! How built-ins give a [`Dim3`].

use crate::Dim3;
use crate::compile::ir::{Expr, Scalar, Special};

/// Defines built-ins that give a [`Dim3`], from what each back end gives along one axis.
macro_rules! dim3_builtin {
    ($(
        $(#[$doc:meta])*
        fn $name:ident() as $marker:ident {
            simulator: |$place:ident, $axis:ident| $simulator:expr,
            gpu: |$block:pat_param, $gpu_axis:ident| $gpu:expr $(,)?
        }
    )*) => {
        $crate::device::builtin::builtin! {$(
            $(#[$doc])*
            fn $name() -> $crate::Dim3 as $marker {
                simulator: {
                    let $place = $crate::sim::position();
                    $crate::Dim3::from_fn(|$axis| $simulator)
                },
                gpu: $crate::compile::input::Builtin::Computed(<$crate::Dim3 as $crate::reflect::Described>::ty(), |$block, _| {
                    (0..3).map(|$gpu_axis| $gpu).collect()
                }),
            }
        )*}
    };
}

pub(super) use dim3_builtin;

pub(super) fn special(special: Special, axis: usize) -> Expr {
    Expr::special(special, axis).cast(Scalar::U64)
}

pub(super) fn thread_idx(block: [u32; 3], axis: usize) -> Expr {
    if block[axis] == 1 { Expr::usize(0) } else { special(Special::ThreadIdx, axis) }
}

pub(super) fn block_dim(block: [u32; 3], axis: usize) -> Expr {
    Expr::usize(block[axis] as usize)
}

/// What `#[derive(DeviceCopy)]` does, for a `#[repr(C)]` struct of integers. Its fields must be listed in order.
macro_rules! plain_struct {
    ($name:ident { $($field:ident: $ty:ty),* }) => {
        #[diagnostic::do_not_recommend]
        // SAFETY: it is described by its layout, and zero is a value of each field.
        unsafe impl $crate::reflect::Described for $name {
            type Itself = Self;
            type Shown = Self;
            type Viewed = Self;
            const FORM: $crate::reflect::Form = $crate::reflect::Form::Named;

            fn ty() -> $crate::compile::input::RustType {
                $crate::compile::input::RustType::Data(<Self as $crate::DeviceCopy>::layout())
            }

            fn write(&self, words: &mut Vec<u64>) {
                $(self.$field.write(words);)*
            }

            fn read(words: &mut $crate::reflect::Words) -> Self {
                Self { $($field: <$ty>::read(words)),* }
            }

            fn blank() -> Self {
                Self { $($field: 0),* }
            }
        }

        #[diagnostic::do_not_recommend]
        // SAFETY: zero is a value of each field, and the layout is C's.
        unsafe impl $crate::DeviceCopy for $name {
            fn layout() -> $crate::compile::ir::Type {
                let fields = vec![$((stringify!($field).into(), <$ty>::layout())),*];
                $crate::compile::ir::Type::structure(stringify!($name), $crate::compile::ir::StructKind::Named, fields, 1)
            }
        }
    };
}

pub(super) use plain_struct;

plain_struct!(Dim3 { x: usize, y: usize, z: usize });
