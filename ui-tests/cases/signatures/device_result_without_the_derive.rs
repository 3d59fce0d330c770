use warpsmith::prelude::*;

struct Gain {
    factor: f32,
}

#[device]
fn unit() -> Gain { //~ `Gain` | #[derive(DeviceCopy)]
    todo!()
}

fn main() {}
