use warpsmith::prelude::*;

#[derive(Clone, Copy)]
struct Point {
    x: f32,
}

#[kernel]
fn stage() {
    let mut tile = shared::array::<Point>(32); //~ `Point` | #[derive(DeviceCopy)]
    tile[0].x = 1.0;
}

fn main() {}
