use warpsmith::prelude::*;

#[kernel]
#[device] //~ not both
fn idle() {}

fn main() {}
