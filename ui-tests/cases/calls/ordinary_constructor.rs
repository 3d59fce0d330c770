use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Point(f32, f32);

impl Point {
    fn new(x: f32, y: f32) -> Self {
        Self(x, y)
    }
}

#[kernel]
fn place(points: &mut [Point]) {
    points[0] = Point::new(1.0, 2.0); //~ `new` is not a #[device] function
}

#[kernel]
fn misspelt(points: &mut [Point]) {
    points[0] = Pont::new(1.0, 2.0); //~ `Pont`
}

fn main() {}
