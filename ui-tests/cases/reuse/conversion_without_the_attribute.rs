use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Key(u32);

impl From<u32> for Key {
    fn from(number: u32) -> Self {
        Self(number)
    }
}

#[kernel]
fn first(keys: &mut [Key]) {
    keys[0] = Key::from(1); //~ put #[device] on it or on its `impl`
}

fn main() {}
