use warpsmith::prelude::*;

struct Gain {
    factor: f32,
}

#[device]
fn scaled(gain: &Gain, x: f32) -> f32 { //~ `&Gain` | #[derive(DeviceCopy)]
    gain.factor * x
}

fn main() {}
