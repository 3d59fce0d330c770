use warpsmith::prelude::*;

trait Shape {}

#[device]
fn draw(_shape: &dyn Shape) { //~ no trait objects
}

fn main() {}
