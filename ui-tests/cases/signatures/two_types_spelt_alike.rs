use warpsmith::prelude::*;

#[kernel(block = 1)]
fn copy(
    from: &[[u32; 100 - line!() as usize]], // 95 numbers
    to: &mut [[u32; 100 - line!() as usize]],
) {
    to[0] = from[0]; //~ mismatched types
}

fn main() {}
