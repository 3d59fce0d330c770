use warpsmith::prelude::*;

use std::thread;

#[kernel]
fn lanes(out: &mut [usize]) {
    out[0] = thread::idx().x; //~ `idx` in module `thread`
}

fn main() {}
