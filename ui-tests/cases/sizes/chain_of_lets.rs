use warpsmith::prelude::*;

#[kernel]
fn stage(width: usize) {
    let padded = width + 2;
    let len = padded * padded;
    let _tile = shared::array::<f32>(len); //~ `len` comes from `padded * padded` | `#[specialize] width: usize`
}

fn main() {}
