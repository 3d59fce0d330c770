use warpsmith::prelude::*;

#[kernel(threads = 256)] //~ `threads` | `block = ..`
fn idle() {}

fn main() -> warpsmith::Result<()> {
    idle().grid(1).run(&Device::simulator())
}
