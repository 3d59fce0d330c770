use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(u8)]
enum Side {
    Left,
    Right,
}

#[kernel]
fn sign(side: Side, out: &mut [i32]) {
    out[0] = match side {
        Side::Lfet => -1, //~ `Lfet`
        _ => 1,
    };
}

fn main() {}
