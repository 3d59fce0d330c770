//! Lets one real thread do the work of several neighbours along x, its *lanes*, with one wide access for all of them.
//!
//! It is sound because the kernel has no way for threads to meet and no check left, and because each slice that it
//! writes is used at one index only, which differs from lane to lane. A real thread whose lanes part at a guard, or
//! whose elements are not aligned, runs them one after another as they were written.

mod forms;
mod packed;
mod plan;
mod rewrite;

pub use plan::plan;
pub use rewrite::rewrite;

/// The fewest threads of a launch that is merged. Fewer real threads than this leaves would not fill a large card.
pub const LEAST_THREADS: usize = 1 << 20;
