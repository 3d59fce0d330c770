use warpsmith::prelude::*;

#[device]
trait Halve {
    fn halve(self) -> Self;
}

impl Halve for u32 {
    fn halve(self) -> Self { //~ PutDeviceOnBothTraitAndImpl
        self / 2
    }
}

fn main() {}
