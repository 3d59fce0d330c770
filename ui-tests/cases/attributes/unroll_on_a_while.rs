use warpsmith::prelude::*;

#[kernel]
fn spin(mut n: u32) {
    #[unroll] //~ `for`
    while n > 0 {
        n -= 1;
    }
}

fn main() {}
