use warpsmith::prelude::*;

#[kernel(block = 1)]
fn corner(x: NdView<f32, 2>, out: &mut [f32]) {
    out[0] = x[[0, 0]];
}

fn launch(dev: &Device, x: &Buffer<f32>, out: &mut Buffer<f32>) -> warpsmith::Result<()> {
    corner(x, out).grid(1).run(dev) //~ NdView
}

fn main() {}
