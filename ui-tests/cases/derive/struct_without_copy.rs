use warpsmith::prelude::*;

#[derive(DeviceCopy)]
#[repr(C)]
struct Point(f32); //~ `Point: Copy`

fn main() {}
