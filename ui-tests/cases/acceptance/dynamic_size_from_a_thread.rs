use warpsmith::prelude::*;

#[kernel]
fn k(out: &mut [usize]) {
    let count = thread::idx().x + 1;
    let s = shared::dynamic_array::<f32>(count); //~ launch | count
    out[0] = s.len();
}

fn main() {}
