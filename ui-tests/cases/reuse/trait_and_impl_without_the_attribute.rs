use warpsmith::prelude::*;

trait Halve: DeviceCopy {
    fn halve(self) -> Self;
}

#[kernel]
fn halve_first<T: Halve>(x: &mut [T]) {
    x[0] = x[0].halve(); //~ `halve` | on its trait
}

fn main() {}
