use warpsmith::prelude::*;

fn padded(len: usize) -> usize {
    len + 1
}

#[kernel]
fn stage() {
    let _row = local::array::<f32>(padded(8)); //~ non-const function `padded`
}

fn main() {}
