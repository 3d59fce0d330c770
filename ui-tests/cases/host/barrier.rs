use warpsmith::prelude::*;

#[deny(unused_must_use)]
fn wait() {
    block::sync(); //~ only inside a #[kernel] or a #[device] function
}

fn main() {}
