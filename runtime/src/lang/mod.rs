//! What kernels call. Each item here runs as Rust on the simulator, and each built-in also holds its CUDA C.

mod array;
mod atomic;
pub mod block;
mod builtin;
mod c;
mod constant;
mod declaration;
mod dim3;
pub mod fence;
pub mod grid;
mod items;
mod iter;
pub mod local;
mod mem;
mod methods;
mod place;
mod plain_arrays;
mod reduction;
pub mod shared;
pub mod thread;
pub mod warp;
mod word;

pub use array::{Array1, Array2, Array3, Shape};
pub use constant::Constant;
pub use declaration::Declaration;
pub use dim3::Dim3;
pub use items::{Given, NoItems};
pub(crate) use mem::range_fault;
pub use mem::{AsMem, AsMemMut, Mem, Part};
pub use place::{KeptIndex, Seen, Unseen, Use, bound, compares_by_itself, operand, read, referent, update, write};
pub use plain_arrays::PlainArray;
