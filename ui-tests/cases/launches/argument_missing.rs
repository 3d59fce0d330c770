use warpsmith::prelude::*;

#[kernel(block = 32)]
fn scale(_factor: f32, _x: &mut [f32]) {}

fn main() -> warpsmith::Result<()> {
    let dev = Device::simulator();
    scale(&mut dev.zeros::<f32>(4)?).grid(1).run(&dev) //~ takes 2 arguments
}
