use warpsmith::prelude::*;

#[derive(Clone, Copy, PartialEq, DeviceCopy)]
#[repr(C)]
struct Key(u32);

#[device]
impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        other.0.partial_cmp(&self.0)
    }

    fn lt(&self, other: &Self) -> bool { //~ `partial_cmp` alone
        other.0 < self.0
    }
}

fn main() {}
