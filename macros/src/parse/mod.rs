//! Turns the tokens of an item into its options, its signature and a body in which macros' arguments are parsed too.

pub mod bounds;
pub mod composite;
pub mod format;
pub mod grouping;
pub mod limits;
pub mod options;
pub mod outer;
pub mod recover;
pub mod signature;
pub mod unfold;
