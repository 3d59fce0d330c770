use warpsmith::prelude::*;

trait Halve {
    fn halve(self) -> Self;
}

#[device] //~ PutDeviceOnBothTraitAndImpl
impl Halve for u32 {
    fn halve(self) -> Self {
        self / 2
    }
}

fn main() {}
