use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Point(f32);

#[device]
impl Default for Point { //~ `Default` | a plain `impl`
    fn default() -> Self {
        Self(0.0)
    }
}

fn main() {}
