use warpsmith::prelude::*;

#[kernel]
fn stage(n: usize) {
    let _row: [f32; n] = [0.0; n]; //~ constant | local::array | #[specialize]
}

fn main() {}
