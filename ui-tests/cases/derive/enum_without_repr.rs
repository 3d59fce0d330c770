use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
enum Side { //~ #[repr(u8)]
    Left,
}

fn main() {}
