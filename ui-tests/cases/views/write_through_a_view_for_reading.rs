use warpsmith::prelude::*;

#[kernel]
fn clear(x: NdView<f32, 2>) {
    x[[0, 0]] = 0.0; //~ cannot
}

fn main() {}
