use warpsmith::prelude::*;

#[kernel]
fn clear(x: &mut [f32]) {
    #[unrol] //~ #[unroll]
    for i in 0..4 {
        x[i] = 0.0;
    }
}

fn main() {}
