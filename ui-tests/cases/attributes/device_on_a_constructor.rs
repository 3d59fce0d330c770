use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Point(f32);

impl Point {
    #[device] //~ the whole `impl`
    fn origin() -> Self {
        Self(0.0)
    }
}

fn main() {}
