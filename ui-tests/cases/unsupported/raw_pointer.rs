use warpsmith::prelude::*;

#[kernel]
fn address(x: &[f32]) {
    let _first = &raw const x[0]; //~ no raw pointers
}

fn main() {}
