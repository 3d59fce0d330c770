use warpsmith::prelude::*;

#[constant]
static TAPS: [f32; 3] = [1.0; 3];

#[kernel]
fn clear() {
    TAPS[0] = 0.0; //~ constant memory | host
}

fn main() {}
