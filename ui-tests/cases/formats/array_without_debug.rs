use warpsmith::prelude::*;

#[kernel]
fn show(pair: [u32; 2]) {
    println!("{}", pair); //~ `{:?}`
}

fn main() {}
