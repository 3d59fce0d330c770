use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Clock(u32);

trait Add {
    fn add(self, other: Self) -> Self;
}

#[device]
impl Add for Clock { //~ `Add` is ambiguous
    fn add(self, other: Self) -> Self {
        Self((self.0 + other.0) % 12)
    }
}

fn main() {}
