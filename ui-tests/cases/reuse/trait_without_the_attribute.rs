use warpsmith::prelude::*;

trait Halve {
    fn halve(self) -> Self;
    fn is_odd(&self) -> bool;
    fn is_even(&self) -> bool;
}

#[device] //~ PutDeviceOnBothTraitAndImpl
impl Halve for u32 { //~ PutDeviceOnBothTraitAndImpl
    fn halve(self) -> Self {
        self / 2
    }

    fn is_odd(&self) -> bool {
        self % 2 == 1
    }

    fn is_even(&self) -> bool {
        self % 2 == 0
    }
}

fn main() {}
