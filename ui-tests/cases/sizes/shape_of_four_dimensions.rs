use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let _tile = shared::array::<f32>([2, 2, 2, 2]); //~ `[d0, d1, d2]`
}

fn main() {}
