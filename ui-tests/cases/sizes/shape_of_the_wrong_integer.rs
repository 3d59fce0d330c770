use warpsmith::prelude::*;

const TILE: u32 = 16;

#[kernel]
fn stage() {
    let _tile = shared::array::<f32>(TILE); //~ `u32` | `usize`
}

fn main() {}
