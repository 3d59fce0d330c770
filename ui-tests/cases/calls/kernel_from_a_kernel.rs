use warpsmith::prelude::*;

#[kernel]
fn idle() {
}

#[kernel]
fn restart() {
    idle(); //~ cannot call a #[kernel] | #[device]
}

fn main() {}
