use warpsmith::prelude::*;

fn lane() -> usize {
    thread::idx().x //~ DeviceOnly
}

fn main() {}
