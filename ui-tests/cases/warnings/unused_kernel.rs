use warpsmith::prelude::*;

#[deny(dead_code)]
#[kernel]
fn idle() {} //~ `idle` is never used

fn main() {}
