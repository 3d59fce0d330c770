use warpsmith::prelude::*;

#[kernel]
fn check(count: u32) {
    assert!(count > 0, "count is {count"); //~ invalid format string
}

fn main() {}
