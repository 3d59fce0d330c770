use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let _tile = shared::array::<f32>(block::dim().x); //~ `block::dim().x` | shared::dynamic
}

fn main() {}
