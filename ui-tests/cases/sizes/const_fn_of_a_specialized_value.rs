use warpsmith::prelude::*;

const fn padded(len: usize) -> usize {
    len + 1
}

#[kernel]
fn stage(#[specialize] len: usize) {
    let _row = local::array::<f32>(padded(len)); //~ a `const fn` counts only with
}

fn main() {}
