use warpsmith::prelude::*;

#[kernel]
#[specialize] //~ parameter
fn stage(_len: usize) {}

fn main() {}
