use warpsmith::prelude::*;

#[kernel]
fn clear(flag: u32, out: &mut [f32]) {
    if flag { //~ expected `bool`, found `u32`
        out[0] = 0.0;
    }
}

fn main() {}
