use warpsmith::prelude::*;

#[kernel(block)] //~ `block = 256`
fn idle() {}

fn main() {}
