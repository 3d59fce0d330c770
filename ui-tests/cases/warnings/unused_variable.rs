use warpsmith::prelude::*;

#[deny(unused_variables)]
#[kernel]
fn clear(
    factor: f32, //~ unused variable: `factor`
    x: &mut [f32],
) {
    let lane = thread::idx().x; //~ unused variable: `lane`
    x[0] = 0.0;
}

fn main() {}
