use warpsmith::prelude::*;

struct Point {
    x: f32,
}

#[kernel]
fn first(points: &[Point], out: &mut [f32]) { //~ `Point` | #[derive(DeviceCopy)]
    out[0] = points[0].x;
}

fn main() {}
