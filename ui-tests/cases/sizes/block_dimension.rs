use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let _tile = shared::array::<f32>(block::dim().x); //~ `block::dim().x` | `shared::dynamic_array::<f32>(block::dim().x)` | #[kernel(block = 256)]
}

fn main() {}
