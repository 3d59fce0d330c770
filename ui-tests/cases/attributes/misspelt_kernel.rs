use warpsmith::prelude::*;

#[kernal] //~ `kernal`
fn entry() {}

fn main() {}
