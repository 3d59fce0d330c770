use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Point(f32);

impl Point {
    fn norm(self) -> f32 {
        self.0.abs()
    }
}

#[kernel]
fn norms(point: Point, out: &mut [f32]) {
    out[0] = point.norm(); //~ `norm` | #[device]
}

fn main() {}
