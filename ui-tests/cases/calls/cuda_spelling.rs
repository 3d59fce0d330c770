use warpsmith::prelude::*;

#[kernel]
fn lanes(out: &mut [usize]) {
    out[threadIdx.x] = 1; //~ `thread::idx()`
}

fn main() {}
