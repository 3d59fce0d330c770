use warpsmith::prelude::*;

#[kernel]
fn stage(n: usize) {
    let _row = [0.0; n]; //~ constant | local::array | #[specialize]
}

fn main() {}
