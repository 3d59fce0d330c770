use warpsmith::prelude::*;

#[kernel(block = 32)]
fn scale<T: Float>(_factor: T) {}

fn main() -> warpsmith::Result<()> {
    scale(2u32).grid(1).run(&Device::simulator()) //~ `u32` | Float
}
