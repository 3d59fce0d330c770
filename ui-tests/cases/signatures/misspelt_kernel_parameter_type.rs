use warpsmith::prelude::*;

#[kernel]
fn scale(factor: float, x: &mut [f32]) { //~ `float`
    x[0] *= factor;
}

fn main() {}
