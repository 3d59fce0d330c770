use warpsmith::prelude::*;

#[kernel]
fn order(out: &mut [u32]) {
    let mut keys = [3, 1, 2];
    keys.sort(); //~ `sort`
    out[0] = keys[0];
}

fn main() {}
