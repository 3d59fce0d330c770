use warpsmith::prelude::*;

#[kernel]
fn show(x: &[f32]) {
    println!("{} {}", x[0]); //~ 2 positional arguments
}

fn main() {}
