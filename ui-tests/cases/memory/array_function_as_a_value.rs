use warpsmith::prelude::*;

#[kernel]
fn stage(len: usize) {
    let make = shared::array::<f32>; //~ `shared::array`
    let _tile = make(len);
}

fn main() {}
