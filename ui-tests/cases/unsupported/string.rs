use warpsmith::prelude::*;

#[kernel]
fn greet() {
    let _name = "world"; //~ no text
}

fn main() {}
