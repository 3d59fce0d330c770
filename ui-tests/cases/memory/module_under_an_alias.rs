use warpsmith::prelude::*;

use warpsmith::shared as smem;

#[kernel]
fn stage(out: &mut [f32]) {
    let tile = smem::array::<f32>([4, 4]); //~ `shared::array`
    out[0] = tile[[0, 0]];
}

fn main() {}
