//! Code that can be reused: traits, closures as arguments, and the structs and enums that live only in device code.

#[macro_use]
#[expect(unused_macros, reason = "the tests of the language use the others")]
#[path = "../language/harness.rs"]
mod harness;

mod acceptance;
mod closures;
mod constructors;
mod crates;
mod enums;
mod standard_traits;
mod structs;
mod traits;
