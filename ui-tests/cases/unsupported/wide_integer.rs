use warpsmith::prelude::*;

#[kernel]
fn product(x: &mut [u64]) {
    let wide = x[0] as u128; //~ `u128`
    x[0] = (wide >> 64) as u64;
}

fn main() {}
