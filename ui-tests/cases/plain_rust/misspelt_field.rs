use warpsmith::prelude::*;

#[kernel]
fn lanes(out: &mut [usize]) {
    out[0] = thread::idx().w; //~ no field `w`
}

fn main() {}
