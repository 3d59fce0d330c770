use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let mut tile = shared::array::<u128>(32); //~ `u128`
    tile[0] = 1;
}

fn main() {}
