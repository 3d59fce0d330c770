use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Point { //~ #[repr(C)]
    x: f32,
}

#[kernel]
fn first(points: &[Point], out: &mut [f32]) {
    out[0] = points[0].x;
}

fn main() {}
