use warpsmith::prelude::*;

#[constant]
static RADIUS: usize = 2;

#[kernel]
fn stage(n: usize) {
    let _tile = shared::dynamic_array::<f32>(n + RADIUS); //~ known at launch | as a parameter
}

fn main() {}
