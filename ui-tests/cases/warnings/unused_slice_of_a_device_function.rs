use warpsmith::prelude::*;

#[deny(unused_variables)]
#[device]
fn idle(x: &[f32]) {} //~ unused variable: `x`

fn main() {}
