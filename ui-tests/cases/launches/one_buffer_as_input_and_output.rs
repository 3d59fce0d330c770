use warpsmith::prelude::*;

#[kernel(block = 32)]
fn copy(_from: &[f32], _to: &mut [f32]) {}

fn main() -> warpsmith::Result<()> {
    let dev = Device::simulator();
    let mut x = dev.zeros::<f32>(4)?;
    copy(&x, &mut x).grid(1).run(&dev) //~ cannot borrow `x` as mutable
}
