use warpsmith::prelude::*;

#[kernel]
fn stage(out: &mut [f32]) {
    let tile = shared::array::<f32>([4, 4]);
    out[0] = tile[1][2]; //~ [[
}

fn main() {}
