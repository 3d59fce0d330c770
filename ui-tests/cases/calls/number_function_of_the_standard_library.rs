use warpsmith::prelude::*;

#[kernel]
fn order(x: &mut [f32]) {
    let _ = f32::total_cmp(&x[0], &x[1]); //~ `total_cmp`
}

fn main() {}
