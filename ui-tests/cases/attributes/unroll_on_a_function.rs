use warpsmith::prelude::*;

#[device]
#[unroll] //~ `for`
fn idle() {}

fn main() {}
