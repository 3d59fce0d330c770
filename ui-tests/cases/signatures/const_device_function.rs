use warpsmith::prelude::*;

#[device]
const fn twice(x: u32) -> u32 { //~ `const`
    2 * x
}

fn main() {}
