use warpsmith::prelude::*;

#[kernel]
fn show(count: u32) {
    println!("{count} {cuont}"); //~ `cuont`
}

fn main() {}
