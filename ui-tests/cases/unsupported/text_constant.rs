use warpsmith::prelude::*;

const NAME: &str = "blur";

#[kernel]
fn greet() {
    let _name = NAME; //~ `&str`
}

fn main() {}
