use warpsmith::prelude::*;

mod maths {
    pub fn square(x: f32) -> f32 {
        x * x
    }
}

#[kernel]
fn total(x: &[f32], out: &mut [f32]) {
    out[0] = x.iter().copied().map(maths::square).sum(); //~ `square` | #[device]
}

fn main() {}
