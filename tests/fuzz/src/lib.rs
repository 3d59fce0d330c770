//! A differential fuzzer: random kernels must do on every back end what they do as plain Rust.
//!
//! [`generate`] writes the programs, `main.rs` compiles them in batches, and each batch calls [`compare`]. As plain Rust,
//! a program gets its arrays, barriers and collectives from [`plain`]. [`launches`] does the same with whole kernels.

pub mod compare;
pub mod generate;
pub mod inputs;
pub mod launches;
pub mod plain;
mod random;
