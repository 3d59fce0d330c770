use warpsmith::prelude::*;

#[derive(Clone, Copy, Default, DeviceCopy)]
#[repr(C)]
struct Point {
    x: f32,
}

#[kernel]
fn reset(points: &mut [Point]) {
    points[0] = Point::default(); //~ derived `Default`
}

fn main() {}
