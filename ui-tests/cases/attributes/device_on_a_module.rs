use warpsmith::prelude::*;

#[device] //~ a function or an `impl`
mod helpers {}

fn main() {}
