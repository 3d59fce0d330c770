//! Changes the one copy of the body that rustc compiles, so that probes learn its types and the simulator hears of its accesses.
//!
//! Translation decides on the edits. Nothing here can refuse the body.

pub mod edit;
pub mod rewrite;
pub mod temporaries;
pub mod unreachable;
pub mod watch;
