use warpsmith::prelude::*;

#[device] //~ a function, an `impl` or a type alias
mod helpers {}

fn main() {}
