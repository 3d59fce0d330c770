use warpsmith::prelude::*;

#[device]
trait Halve {
    fn halve(self) -> Self;
    fn is_odd(&self) -> bool;
}

impl Halve for u32 { //~ PutDeviceOnBothTraitAndImpl
    fn halve(self) -> Self {
        self / 2
    }

    fn is_odd(&self) -> bool {
        self % 2 == 1
    }
}

#[kernel]
fn halve_first(x: &mut [u32]) {
    x[0] = x[0].halve();
}

fn main() {}
