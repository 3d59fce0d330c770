use warpsmith::prelude::*;

#[kernel]
fn spread(x: &mut [u32]) {
    let found = warp::shuffle(x[0].checked_sub(1), 0); //~ cannot exchange
    x[1] = found.unwrap_or(0);
}

fn main() {}
