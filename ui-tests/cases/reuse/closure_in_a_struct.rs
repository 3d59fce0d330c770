use warpsmith::prelude::*;

#[device]
struct Mapped<F: Fn(u32) -> u32> { //~ kept in a struct
    function: F,
}

fn main() {}
