use warpsmith::prelude::*;

#[device]
fn adder(by: u32) -> impl Fn(u32) -> u32 { //~ cannot be returned
    move |x| x + by
}

fn main() {}
