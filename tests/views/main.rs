//! Views of several axes, casts, and the kernel parameters that take several arguments.

#[macro_use]
#[expect(unused_macros, reason = "the tests of the language use the others")]
#[path = "../language/harness.rs"]
mod harness;

mod acceptance;
mod casts;
mod layouts;
mod methods;
mod parameters;
mod proofs;
