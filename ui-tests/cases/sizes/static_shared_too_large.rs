use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let _tile = shared::array::<f32>([128, 128]); //~ 65536 | 49152 | shared::dynamic
}

fn main() {}
