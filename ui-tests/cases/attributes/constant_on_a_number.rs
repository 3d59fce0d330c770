use warpsmith::prelude::*;

#[kernel]
fn scale(#[constant] _factor: f32) { //~ for a slice | #[specialize]
}

fn main() {}
