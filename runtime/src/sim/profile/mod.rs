//! Counts bank conflicts and uncoalesced accesses.

mod report;
mod requests;

pub use report::{Profile, ProfileLine};
pub(super) use requests::Requests;
