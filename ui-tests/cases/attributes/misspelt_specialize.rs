use warpsmith::prelude::*;

#[kernel]
fn stage(#[specialise] len: usize) { //~ #[specialize]
    let _row = local::array::<f32>(len);
}

fn main() {}
