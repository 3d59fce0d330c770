use warpsmith::prelude::*;

#[kernel(block = 256u32)] //~ `u32` | `usize`
fn idle() {}

fn main() {}
