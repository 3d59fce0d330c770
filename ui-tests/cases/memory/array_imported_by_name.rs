use warpsmith::prelude::*;

use warpsmith::shared::array;

#[kernel]
fn stage(len: usize) {
    let _tile = array::<f32>(len); //~ `shared::array`
}

fn main() {}
