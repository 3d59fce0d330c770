use warpsmith::prelude::*;

fn square(x: f32) -> f32 {
    x * x
}

#[kernel]
fn squares(x: &mut [f32]) {
    x[0] = square(x[0]); //~ `square` | #[device]
}

fn main() {}
