//! What the macros of warpsmith hand to its runtime. It is not part of warpsmith's API.
//!
//! The macros build a [`Function`] and write it as [`Text`], which the runtime reads back. Both look up in [`methods`]
//! what a built-in method does.

pub mod counterparts;
pub mod methods;
mod text;
pub mod traits;
mod tree;

pub use text::Text;
pub use tree::*;
