use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let _tile = shared::array::<f32>(16, 16); //~ `[rows, cols]`
}

fn main() {}
