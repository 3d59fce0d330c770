use warpsmith::prelude::*;

#[device] //~ a function, an `impl`, a trait or a type
mod helpers {}

fn main() {}
