use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let side = 128;
    let _tile = shared::array::<f32>(side * side); //~ 65536 | 49152 | shared::dynamic
}

fn main() {}
