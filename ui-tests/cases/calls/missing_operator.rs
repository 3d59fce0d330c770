use warpsmith::prelude::*;

#[device]
fn squared<T: DeviceCopy>(x: T) -> T {
    x * x //~ cannot multiply
}

fn main() {}
