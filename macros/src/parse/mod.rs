//! Turns the tokens of an item into its options, its signature and a body whose macros are opened.

pub mod format;
pub mod grouping;
pub mod limits;
pub mod options;
pub mod recover;
pub mod signature;
pub mod unfold;
