use warpsmith::prelude::*;

#[kernel(block = 32)]
fn idle() {}

fn main() -> warpsmith::Result<()> {
    idle().grid(4u32).run(&Device::simulator()) //~ `u32` | `usize`
}
