use warpsmith::prelude::*;

#[kernel]
fn stage(out: &mut [f32]) {
    let value = Box::new(1.0); //~ local::array | #[specialize]
    out[0] = *value;
}

fn main() {}
