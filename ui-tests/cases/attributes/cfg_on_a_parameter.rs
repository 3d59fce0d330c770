use warpsmith::prelude::*;

#[kernel]
fn clear(#[cfg(test)] _x: &mut [f32]) { //~ the whole function
}

fn main() {}
