use warpsmith::prelude::*;

#[derive(Clone, Copy)]
struct Point(f32);

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Ray {
    origin: Point, //~ `Point` | #[derive(DeviceCopy)]
}

fn main() {}
