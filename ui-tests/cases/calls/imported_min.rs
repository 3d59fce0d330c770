use std::cmp::min;
use warpsmith::prelude::*;

#[kernel]
fn clip(x: &mut [u32]) {
    x[0] = min(x[0], 9); //~ cmp::min
}

fn main() {}
