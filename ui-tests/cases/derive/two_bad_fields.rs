use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Label {
    text: &'static [u8], //~ cannot be copied to a GPU
    id: u128, //~ `u128`
}

fn main() {}
