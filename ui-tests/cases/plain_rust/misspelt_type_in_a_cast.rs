use warpsmith::prelude::*;

#[kernel]
fn lanes(out: &mut [f32]) {
    out[0] = thread::idx().x as flaot; //~ `flaot`
}

fn main() {}
