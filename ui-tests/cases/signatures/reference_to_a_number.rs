use warpsmith::prelude::*;

#[kernel]
fn count(total: &mut u32) { //~ references only to slices
    *total += 1;
}

fn main() {}
