//! Taking a reference is not a memory access, and using one accesses only the scalars that the use needs.

mod iterators;
mod methods;
mod operators;
mod patterns;
