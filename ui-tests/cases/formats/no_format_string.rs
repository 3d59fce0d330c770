use warpsmith::prelude::*;

#[kernel]
fn show(count: u32) {
    println!(count); //~ string literal
}

fn main() {}
