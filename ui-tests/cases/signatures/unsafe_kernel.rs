use warpsmith::prelude::*;

#[kernel]
unsafe fn entry() {} //~ `unsafe` block

fn main() {}
