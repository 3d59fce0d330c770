use warpsmith::prelude::*;

#[derive(Clone, Copy)]
struct Point(f32);

#[kernel]
fn corner(x: NdView<Point, 2>, out: &mut [f32]) { //~ DeviceCopy
    out[0] = x[[0, 0]].0;
}

fn main() {}
