use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(u8)]
enum Side { //~ a variant that is 0
    Left = 1,
}

fn main() {}
