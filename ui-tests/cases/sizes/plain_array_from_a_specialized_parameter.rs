use warpsmith::prelude::*;

#[kernel]
fn stage(#[specialize] n: usize) {
    let _row = [0.0; n]; //~ constant | local::array
}

fn main() {}
