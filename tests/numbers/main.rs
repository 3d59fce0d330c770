//! Every operator, cast and method of every number type, at edge values, against plain Rust.

#[macro_use]
mod agree;
mod cases;
mod casts;
mod faults;
mod floats;
mod generic;
mod integers;
mod values;
