use warpsmith::prelude::*;

#[device] //~ #[derive(DeviceCopy)]
struct Point(f32);

fn main() {}
