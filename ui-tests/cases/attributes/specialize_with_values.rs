use warpsmith::prelude::*;

#[kernel]
fn stage(#[specialize(4, 8)] _len: usize) { //~ no arguments
}

fn main() {}
