use warpsmith::prelude::*;

#[kernel(block = 32)]
fn idle() {}

fn main() -> warpsmith::Result<()> {
    idle().grid(1).dynamic_shared(32).run(&Device::simulator()) //~ no dynamic shared array
}
