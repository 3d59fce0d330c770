use warpsmith::prelude::*;

#[kernel]
fn clear(x: &mut Vec<f32>) { //~ `&mut [T]`
    x[0] = 0.0;
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::simulator();
    let mut x = dev.zeros::<f32>(4)?;
    clear(&mut x).grid(1).block(1).run(&dev)
}
