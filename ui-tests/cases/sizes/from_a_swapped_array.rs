use warpsmith::prelude::*;

#[kernel]
fn swapped_later(out: &mut [usize]) {
    let (mut a, mut b) = (local::array::<f32>(2), local::array::<f32>(3));
    for i in 0..2 {
        out[i] = local::array::<f32>(a.len()).len(); //~ `a` is assigned or swapped
        core::mem::swap(&mut a, &mut b);
    }
}

#[kernel]
fn assigned(out: &mut [usize]) {
    let mut tile = shared::array::<f32>([2, 2]);
    if out[0] > 0 {
        tile = shared::array::<f32>([3, 3]);
    }
    let cols = tile.shape()[1];
    out[0] = local::array::<f32>(cols).len(); //~ `tile` is assigned or swapped
}

#[kernel]
fn through_a_reference(out: &mut [usize]) {
    let mut a = local::array::<f32>(2);
    let lent = &mut a;
    *lent = local::array::<f32>(3);
    out[0] = local::array::<f32>(a.len()).len(); //~ `a` is assigned or swapped
}

#[kernel]
fn shortened(#[constant] mut taps: &[f32], out: &mut [usize]) {
    taps = &taps[out[0]..];
    out[0] = local::array::<f32>(taps.len()).len(); //~ `taps` is assigned or swapped
}

#[device]
fn flip(a: &mut Array1<f32>, b: &mut Array1<f32>, count: &mut [usize]) {
    core::mem::swap(a, b);
    count[0] += 1;
}

#[kernel]
fn by_a_helper(out: &mut [usize]) {
    let (mut a, mut b) = (local::array::<f32>(2), local::array::<f32>(3));
    let mut count = local::array::<usize>(1);
    flip(&mut a, &mut b, &mut count); //~ this call assigns or swaps the array
    out[0] = local::array::<f32>(a.len() + count.len()).len();
}

const SHORT: &[f32] = &[1.0];
const LONG: &[f32] = &[1.0, 2.0];

#[kernel]
fn another_constant(out: &mut [usize]) {
    let mut taps = SHORT; //~ its length can change
    if out[0] > 0 {
        taps = LONG;
    }
    out[0] = local::array::<f32>(taps.len()).len();
}

fn main() {}
