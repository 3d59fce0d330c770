use warpsmith::prelude::*;

#[kernel]
fn idle() {
}

fn main() -> warpsmith::Result<()> {
    idle().grid(1).run(&Device::simulator()) //~ no block size
}
