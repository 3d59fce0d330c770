use warpsmith::prelude::*;

#[kernel]
fn clear(x: &mut [Flaot]) { //~ `Flaot`
    x[0] = 0.0;
}

fn main() {}
