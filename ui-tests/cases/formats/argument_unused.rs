use warpsmith::prelude::*;

#[kernel]
fn show(x: &[f32]) {
    println!("{}", x[0], x[1]); //~ argument never used
}

fn main() {}
