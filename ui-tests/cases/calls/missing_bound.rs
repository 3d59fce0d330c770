use warpsmith::prelude::*;

#[kernel]
fn roots<T: Scalar>(x: &mut [T]) {
    x[0] = x[0].sqrt(); //~ `sqrt` | Float
}

fn main() {}
