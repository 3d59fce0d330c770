use warpsmith::prelude::*;

#[kernel]
fn stage(len: usize) {
    let _part = shared::dynamic::<f32>(len); //~ .dynamic_shared(
}

fn main() {}
