use warpsmith::prelude::*;

#[kernel(block = 32)]
fn read(_x: &[f32]) {}

fn main() -> warpsmith::Result<()> {
    read(&vec![1.0; 4]).grid(1).run(&Device::simulator()) //~ device memory | upload
}
