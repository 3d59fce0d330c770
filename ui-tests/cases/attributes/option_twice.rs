use warpsmith::prelude::*;

#[kernel(fma, fma)] //~ twice
fn idle() {}

fn main() {}
