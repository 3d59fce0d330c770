use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Point(f32);

impl std::ops::Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[kernel]
fn double(points: &mut [Point]) {
    points[0] = points[0] + points[0]; //~ #[device] `impl`
}

fn main() {}
