use warpsmith::prelude::*;

#[kernel]
fn clear<T: Flaot>(_x: &mut [T]) { //~ `Flaot`
}

fn main() {}
