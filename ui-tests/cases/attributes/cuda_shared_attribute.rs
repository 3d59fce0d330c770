use warpsmith::prelude::*;

#[kernel]
fn stage() {
    #[shared] //~ shared::array
    let _tile = [0.0; 32];
}

fn main() {}
