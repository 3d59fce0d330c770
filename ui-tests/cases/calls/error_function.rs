use warpsmith::prelude::*;

#[kernel]
fn gelu(x: &mut [f32]) {
    x[0] *= 0.5 + 0.5 * x[0].erf(); //~ math::erf
}

fn main() {}
