use warpsmith::prelude::*;

#[kernel]
fn wait() {
    block::synk(); //~ `synk`
}

fn main() {}
