use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
union Bits { //~ `to_bits`
    word: u32,
}

fn main() {}
