use warpsmith::prelude::*;

#[kernel(block = 32)]
fn idle() {}

#[deny(unused_must_use)]
fn main() {
    idle().grid(1); //~ .run(&dev)
}
