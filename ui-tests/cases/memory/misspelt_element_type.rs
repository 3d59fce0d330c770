use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let _tile = shared::array::<f23>(32); //~ `f23`
}

fn main() {}
