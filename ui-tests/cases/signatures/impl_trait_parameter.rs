use warpsmith::prelude::*;

#[device]
fn twice<const N: usize>(x: impl Float) { //~ `<T: Float>`
    let _ = x + x;
}

fn main() {}
