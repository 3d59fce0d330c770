use warpsmith::prelude::*;

#[derive(Clone, Copy)]
struct Gain {
    factor: f32,
}

#[kernel]
fn scale(gain: Gain, x: &mut [f32]) { //~ `Gain` | #[derive(DeviceCopy)]
    x[0] *= gain.factor;
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::simulator();
    scale(Gain { factor: 2.0 }, &mut dev.zeros(4)?).grid(1).block(1).run(&dev)
}
