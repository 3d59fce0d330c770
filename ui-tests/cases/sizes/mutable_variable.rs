use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let mut len = 32;
    let _tile = shared::array::<f32>(len); //~ `len` is `mut` | remove its `mut`
}

fn main() {}
