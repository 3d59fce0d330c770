use warpsmith::prelude::*;

#[kernel(block = 32)]
fn read(_x: &[f32]) {}

fn main() -> warpsmith::Result<()> {
    let dev = Device::simulator();
    let x = dev.zeros::<f32>(4)?;
    read(x).grid(1).run(&dev) //~ consider borrowing
}
