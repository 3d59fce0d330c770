use warpsmith::prelude::*;

#[kernel(block = 32)]
fn read(_x: &[f32]) {}

fn main() -> warpsmith::Result<()> {
    let dev = Device::simulator();
    read(&dev.zeros::<f64>(4)?).grid(1).run(&dev) //~ expected `f32`, found `f64`
}
