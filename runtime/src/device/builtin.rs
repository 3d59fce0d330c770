//! How a built-in is described: its docs, signature, simulator body and CUDA C, side by side.

/// Defines functions that device code may call.
///
/// `fn name(..) -> R as Marker { simulator: RUST, gpu: BUILTIN }` gives a function that runs `RUST`, and a marker type
/// through which lowering finds the [`Builtin`](crate::compile::input::Builtin).
macro_rules! builtin {
    ($(
        $(#[$doc:meta])*
        fn $name:ident $(<$generic:ident: $bound:path>)? ($($parameter:ident: $ty:ty),*) -> $result:ty
        as $marker:ident {
            simulator: $simulator:expr,
            gpu: $gpu:expr $(,)?
        }
    )*) => {$(
        $(#[$doc])*
        #[inline]
        #[track_caller]
        pub fn $name $(<$generic: $bound>)? (
            $($parameter: $ty),*
        ) -> $crate::DeviceOnly<$result, $marker $(<$generic>)?> {
            $crate::DeviceOnly::new($simulator)
        }

        $crate::device::builtin::marker_type!($marker $(<$generic: $bound>)?, $gpu);
    )*};
}

macro_rules! marker_type {
    ($marker:ident $(<$generic:ident: $bound:path>)?, $gpu:expr) => {
        #[doc(hidden)]
        #[derive(Debug)]
        pub struct $marker $(<$generic>($generic))?;

        impl $(<$generic>)? $crate::reflect::Marked for $marker $(<$generic>)? {}

        // SAFETY: each built-in gives its CUDA C beside its signature.
        unsafe impl $(<$generic: $bound>)? $crate::reflect::Function for $marker $(<$generic>)? {
            fn callee() -> $crate::compile::input::Callee {
                $crate::compile::input::Callee::Builtin($gpu)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generic,)? const FROM_END: usize> $crate::reflect::TakesRunTime<FROM_END> for $marker $(<$generic>)? {}
    };
}

pub(super) use {builtin, marker_type};
