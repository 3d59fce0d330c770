use warpsmith::prelude::*;

#[kernel(block = 32)]
fn clear(_x: &mut [f32]) {}

fn main() -> warpsmith::Result<()> {
    let dev = Device::simulator();
    let x = dev.zeros::<f32>(4)?;
    clear(&x).grid(1).run(&dev) //~ types differ in mutability
}
