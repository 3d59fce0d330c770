use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Size(usize, usize);

#[kernel]
fn stage(#[specialize] _size: Size) { //~ #[specialize] | a number or a `bool`
}

fn main() {}
