use warpsmith::prelude::*;

#[kernel(block = 32)]
fn clear(_x: &mut [f32]) {}

fn main() -> warpsmith::Result<()> {
    let dev = Device::simulator();
    let x = dev.zeros::<f32>(4)?;
    clear(&mut x.slice(1..)).grid(1).run(&dev) //~ slice_mut
}
