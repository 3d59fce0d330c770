//! The simulator. It runs the body that rustc compiled, and never the tree, so it is an oracle for the CUDA C.
//!
//! A `Worker` runs blocks on one host thread, with a coroutine for each simulated thread that has to wait. Device code
//! reaches the worker's `Machine` through the functions in `calls`.

mod allocation;
mod block;
mod calls;
mod divergence;
mod job;
mod machine;
mod panics;
mod shared;
mod stacks;
mod worker;

pub(crate) use allocation::Allocation;
pub(crate) use block::{Group, Outcome};
pub(crate) use calls::{Access, access, changed_constant, dynamic_shape, fault, meet, position, shared_array};
pub use calls::{CallGuard, enter_call};
pub(crate) use job::{Failure, Input, Job, run};
pub use job::{Frame, Options};
pub(crate) use shared::SharedRequest;
pub use shared::Site;

type Location = &'static std::panic::Location<'static>;

pub(crate) const WARP_SIZE: usize = 32;
