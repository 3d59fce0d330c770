use warpsmith::prelude::*;

#[kernel]
fn narrow(x: &[u32], y: &mut [u8]) {
    if let Ok(byte) = u8::try_from(x[0]) { y[0] = byte } //~ `ok`
}

fn main() {}
