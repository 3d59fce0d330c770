use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Point(f32);

impl Point {
    #[device] //~ the whole `impl`
    fn lane(self) -> usize {
        thread::idx().x
    }
}

fn main() {}
