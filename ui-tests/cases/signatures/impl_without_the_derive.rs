use warpsmith::prelude::*;

struct Gain {
    factor: f32,
}

#[device]
impl Gain { //~ `Gain` | #[derive(DeviceCopy)]
    fn scaled(&self, x: f32) -> f32 {
        self.factor * x
    }

    fn inverse(self) -> f32 {
        1.0 / self.factor
    }
}

fn main() {}
