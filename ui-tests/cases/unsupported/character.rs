use warpsmith::prelude::*;

#[kernel]
fn mark(out: &mut [u8]) {
    out[0] = 'a' as u8; //~ `b'a'`
}

fn main() {}
