use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(u8)]
enum Shape {
    Circle(f32), //~ no fields
}

fn main() {}
