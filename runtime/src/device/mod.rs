//! What kernels call. Each item here runs as Rust on the simulator, and each built-in also holds its CUDA C.

mod array;
pub(crate) mod atomic;
mod axes;
pub mod block;
mod block_scans;
mod builtin;
mod c;
#[cfg(feature = "num-complex")]
pub(crate) mod complex;
mod constant;
mod declaration;
mod described;
mod eight_bit;
pub mod fence;
pub mod grid;
mod iter;
pub mod local;
pub mod math;
mod mem;
mod methods;
mod number_methods;
mod numbers;
mod plain_arrays;
pub mod random;
mod reduction;
pub mod shared;
#[cfg(test)]
mod tests;
pub mod thread;
pub mod warp;
mod warp_scans;
mod word;

pub use array::{Array1, Array2, Array3, Shape};
pub use constant::Constant;
pub use declaration::Declaration;
pub use eight_bit::{f8e4m3, f8e5m2};
pub use mem::{AsMem, AsMemMut, Mem, Part};
pub(crate) use methods::mutating_methods;
pub use numbers::{Float, Int, Scalar};
pub use plain_arrays::PlainArray;
