use warpsmith::prelude::*;

#[device]
fn twice(x: impl Float) { //~ `<T: Float>`
    let _ = x + x;
}

fn main() {}
