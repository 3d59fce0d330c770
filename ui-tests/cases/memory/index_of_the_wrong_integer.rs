use warpsmith::prelude::*;

#[kernel]
fn gather(x: &[f32], at: u32, out: &mut [f32]) {
    out[0] = x[at]; //~ `u32` | Index<usize>
}

fn main() {}
