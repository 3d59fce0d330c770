use warpsmith::prelude::*;

const TILE: usize = 16;

#[kernel]
fn stage() {
    let _tile = shared::array::<f32>(TILES); //~ `TILES`
}

fn main() {}
