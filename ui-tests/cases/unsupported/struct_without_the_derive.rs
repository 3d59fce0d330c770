use warpsmith::prelude::*;

struct Point {
    x: f32,
}

#[kernel]
fn place(out: &mut [f32]) {
    let point = Point { x: 1.0 }; //~ `Point` | #[derive(DeviceCopy)]
    out[0] = point.x;
}

fn main() {}
