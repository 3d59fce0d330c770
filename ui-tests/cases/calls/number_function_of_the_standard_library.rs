use warpsmith::prelude::*;

#[kernel]
fn order(x: &mut [f32]) {
    let _ = f32::classify(x[0]); //~ `classify`
}

fn main() {}
