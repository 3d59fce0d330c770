use warpsmith::prelude::*;

#[kernel]
fn clear(rows: &mut [&mut [f32]]) { //~ one flat slice
    rows[0][0] = 0.0;
}

#[device]
fn first(rows: &[&[f32]]) -> f32 { //~ one flat slice
    rows[0][0]
}

fn main() {}
