use warpsmith::prelude::*;

#[device]
struct Operands<'a> {
    slices: [&'a [f32]; 2], //~ use a tuple
}

fn main() {}
