use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let side = 256;
    let _tile = shared::array::<f32>(side * side); //~ 262144 | 232448
}

fn main() {}
