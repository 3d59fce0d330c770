//! To take a reference is no access, and each use of one touches just what it uses.

mod iterators;
mod methods;
mod operators;
mod patterns;
