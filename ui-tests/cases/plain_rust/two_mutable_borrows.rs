use warpsmith::prelude::*;

#[kernel]
fn halves(x: &mut [f32]) {
    let low = &mut x[..2];
    let high = &mut x[2..]; //~ cannot borrow `*x` as mutable more than once
    low[0] = high[0];
}

fn main() {}
