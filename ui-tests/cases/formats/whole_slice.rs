use warpsmith::prelude::*;

#[kernel]
fn show(x: &[f32]) {
    println!("{x:?}"); //~ doesn't implement `Debug`
}

fn main() {}
