use warpsmith::prelude::*;

#[kernel]
fn show(x: &[f32]) {
    dbg!(x[0]); //~ `println!`
}

fn main() {}
