use warpsmith::prelude::*;

#[kernel]
fn clear(x: &[f32]) {
    x[0] = 0.0; //~ cannot borrow `*x` as mutable
}

fn main() {}
