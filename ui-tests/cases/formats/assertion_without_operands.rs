use warpsmith::prelude::*;

#[kernel]
fn check(count: u32) {
    assert_eq!(count); //~ needs more arguments
}

fn main() {}
