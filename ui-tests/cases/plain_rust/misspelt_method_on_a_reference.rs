use warpsmith::prelude::*;

#[kernel]
fn roots(x: &[f32], out: &mut [f32]) {
    out[0] = x.iter().map(|v| v.sqr()).sum(); //~ no method named `sqr` | `sqrt`
}

fn main() {}
