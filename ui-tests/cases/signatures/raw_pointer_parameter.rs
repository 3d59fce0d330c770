use warpsmith::prelude::*;

#[kernel]
fn clear(_x: *mut f32) { //~ no raw pointers
}

fn main() {}
