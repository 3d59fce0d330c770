use warpsmith::prelude::*;

#[kernel]
fn from_arrays(out: &mut [usize]) {
    let (repeated, shapes) = ([3; 4], [[1, 2], [3, 4]]);
    out[0] = local::array::<f32>(repeated[2]).len(); //~ `repeated[2]`
    out[1] = local::array::<f32>(shapes[1][0]).len(); //~ `shapes[1][0]`
}

fn main() {}
