use warpsmith::prelude::*;

#[kernel]
fn stage(x: &[f32]) {
    let _copy = x.iter().collect::<Vec<_>>(); //~ local::array
}

fn main() {}
