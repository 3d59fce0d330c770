use warpsmith::prelude::*;

#[kernel]
fn stage(n: usize, out: &mut [f32]) {
    let row = vec![0.0; n]; //~ local::array | #[specialize]
    out[0] = row[0];
}

fn main() {}
