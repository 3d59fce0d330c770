use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C, packed)] //~ remove `packed`
struct Record(u8, u32);

fn main() {}
