use warpsmith::prelude::*;

#[device]
fn stage() {
    let _part = shared::dynamic::<f32>(); //~ only a kernel
}

fn main() {}
