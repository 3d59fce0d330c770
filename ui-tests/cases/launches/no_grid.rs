use warpsmith::prelude::*;

#[kernel]
fn idle() {
}

fn main() -> warpsmith::Result<()> {
    idle().block(32).run(&Device::simulator()) //~ no grid | .threads(
}
