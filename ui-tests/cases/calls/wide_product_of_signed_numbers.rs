use warpsmith::{math, prelude::*};

#[kernel]
fn square(x: &mut [i32]) {
    x[1] = math::mul_wide(x[0], x[0]).1; //~ `u32` or `u64`
}

fn main() {}
