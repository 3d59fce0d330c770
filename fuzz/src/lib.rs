//! A differential fuzzer: random kernels must do on every back end what they do as plain Rust.
//!
//! [`generate`] writes the programs, `main.rs` compiles them in batches, and each batch calls [`compare`].

pub mod compare;
pub mod generate;
mod random;
