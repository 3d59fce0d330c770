use warpsmith::prelude::*;

#[kernel]
fn fill(value: f32, out: &mut [f32]) {
    out[0] = value + vlaue; //~ `vlaue`
}

fn main() {}
