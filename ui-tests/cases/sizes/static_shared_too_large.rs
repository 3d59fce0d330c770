use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let _tile = shared::array::<f32>([256, 256]); //~ 262144 | 232448
}

fn main() {}
