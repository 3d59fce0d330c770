use warpsmith::prelude::*;

#[device]
fn stop() -> ! { //~ leave the return type out
    panic!()
}

fn main() {}
