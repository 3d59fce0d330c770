use warpsmith::prelude::*;

#[kernel]
fn map(function: impl Fn(u32) -> u32, x: &mut [u32]) { //~ #[device] trait
    x[0] = function(x[0]);
}

fn main() {}
