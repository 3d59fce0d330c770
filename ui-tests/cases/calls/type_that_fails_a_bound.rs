use warpsmith::prelude::*;

#[device]
fn root<T: Float>(x: T) -> T {
    x.sqrt()
}

#[kernel]
fn roots(counts: &mut [u32]) {
    counts[0] = root(counts[0]); //~ Float
}

fn main() {}
