//! Stand-ins for the most common built-ins, with the result types that device code sees. They never run. rust-analyzer
//! uses them in a body that it does not pass to the macros, because the body has a syntax error.

macro_rules! positions {
    ($($module:ident: $($name:ident)*;)*) => {$(
        pub mod $module {
            #[allow(unused_imports, reason = "some modules have nothing else")]
            pub use crate::$module::*;

            $(pub fn $name() -> crate::Dim3 {
                crate::expansion::unknown()
            })*
        }
    )*};
}

positions! {
    thread: idx global_idx;
    block: idx dim;
    grid: dim threads;
}

pub mod local {
    pub use super::shared::{array, dynamic_array};
}

pub mod shared {
    use crate::expansion::unknown;
    use crate::{Array1, Array2, Array3, Shape};
    pub use array as dynamic_array;

    pub fn array<T, S: Shape>(_shape: S) -> S::Array<T> {
        unknown()
    }

    pub fn dynamic<T>() -> Array1<T> {
        unknown()
    }

    pub fn dynamic_2d<T>() -> Array2<T> {
        unknown()
    }

    pub fn dynamic_3d<T>() -> Array3<T> {
        unknown()
    }
}
