use warpsmith::prelude::*;

#[device(cuda = "return 0;")]
unsafe fn first(pair: (u32, u32)) -> u32 { //~ numbers, `bool`s and slices
    pair.0
}

fn main() {}
