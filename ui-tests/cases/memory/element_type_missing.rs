use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let _tile = shared::array(32); //~ type annotations needed
}

fn main() {}
