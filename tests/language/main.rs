//! Device code means what rustc says it means. Each test runs on `Device::auto()`, and on the generated C.

#[macro_use]
mod harness;

mod borrows;
mod bounds;
mod captures;
mod cases;
mod closures;
mod coercions;
mod comparisons;
mod constants;
mod control;
mod conversions;
mod equality;
mod extensions;
mod faults;
mod fields;
mod first_release;
mod fragments;
mod functions;
mod iterators;
mod large;
mod local_arrays;
mod memory;
mod names;
mod negation;
mod orderings;
mod patterns;
mod ranges;
mod references;
mod refusals;
mod shared_arrays;
mod structs;
mod undefined;
mod wide;
