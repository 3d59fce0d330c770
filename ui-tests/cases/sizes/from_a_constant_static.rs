use warpsmith::prelude::*;

#[constant]
static N: [usize; 1] = [4];

#[constant]
static WIDTH: usize = 4;

#[kernel]
fn in_local_memory(out: &mut [usize]) {
    out[0] = local::array::<f32>(N[0]).len(); //~ the host can change | `const`
}

#[kernel]
fn in_shared_memory(out: &mut [usize]) {
    out[0] = shared::array::<f32>([2, N[0] + 1]).len(); //~ the host can change
}

#[kernel]
fn through_a_let(out: &mut [usize]) {
    let cols = 2 * WIDTH; //~ the host can change
    out[0] = local::array::<f32>(cols).len();
}

#[device]
fn len_for(#[specialize] len: usize) -> usize {
    local::array::<f32>(len).len()
}

#[kernel]
fn through_a_helper(out: &mut [usize]) {
    out[0] = len_for(N[0]); //~ must be a constant
}

fn main() {}
