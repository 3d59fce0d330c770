use warpsmith::prelude::*;

#[kernel]
extern "C" fn entry() {} //~ `extern`

fn main() {}
