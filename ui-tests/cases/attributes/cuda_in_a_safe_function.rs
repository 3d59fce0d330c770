use warpsmith::prelude::*;

#[device(cuda = "return __brev(x);")]
fn reversed(x: u32) -> u32 { //~ `unsafe fn`
    x.reverse_bits()
}

fn main() {}
