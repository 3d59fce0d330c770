//! Device code means what rustc says it means. Each test runs on `Device::auto()`, and on the generated C.

#[macro_use]
mod harness;

mod bounds;
mod cases;
mod closures;
mod constants;
mod control;
mod conversions;
mod faults;
mod fragments;
mod functions;
mod iterators;
mod memory;
mod names;
mod negation;
mod orderings;
mod patterns;
mod references;
mod refusals;
mod structs;
mod wide;
