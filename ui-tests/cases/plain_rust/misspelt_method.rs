use warpsmith::prelude::*;

#[kernel]
fn roots(x: &mut [f32]) {
    x[0] = x[0].sqroot(); //~ `sqroot`
}

fn main() {}
