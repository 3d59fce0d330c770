//! A differential fuzzer: random kernels must do on every back end what they do as plain Rust.
//!
//! [`generate`] writes the programs, `main.rs` compiles them in batches, and each batch calls [`compare`]. As plain Rust,
//! a program gets its arrays, barriers and collectives from [`plain`].

pub mod compare;
pub mod generate;
pub mod inputs;
pub mod plain;
mod random;
