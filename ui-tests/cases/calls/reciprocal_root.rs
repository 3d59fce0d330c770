use warpsmith::prelude::*;

#[kernel]
fn normalize(x: &mut [f32]) {
    x[0] = x[0].rsqrt(); //~ math::rsqrt(x)
}

fn main() {}
