use warpsmith::prelude::*;

const TILE: usize = 8192;

#[kernel]
fn stage() {
    let _left = shared::array::<f32>(TILE);
    let _right = shared::array::<f32>(TILE); //~ 65536 | 49152 | shared::dynamic
}

fn main() {}
