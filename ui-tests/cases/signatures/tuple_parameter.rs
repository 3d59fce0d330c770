use warpsmith::prelude::*;

#[kernel]
fn area(size: (u32, u32), out: &mut [u32]) { //~ no fixed layout
    out[0] = size.0 * size.1;
}

fn main() {}
