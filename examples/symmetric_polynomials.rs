//! A local array of `N + 1` elements, sized once by a const generic and once by a value that the host picks at run time.
//!
//! `out[p]` is the elementary symmetric polynomial of degree `N` in every `x` but `x[p]`.

use warpsmith::prelude::*;

#[device]
fn leave_one_out(#[specialize] degree: usize, x: &[f64], out: &mut [f64]) {
    let left_out = thread::global_idx().x;
    if left_out >= x.len() {
        return;
    }
    let mut sums = local::array::<f64>(degree + 1);
    sums[0] = 1.0;
    for i in (0..x.len()).filter(|&i| i != left_out) {
        for j in (1..=degree).rev() {
            sums[j] += x[i] * sums[j - 1];
        }
    }
    out[left_out] = sums[degree];
}

#[kernel(block = 32)]
fn by_const_generic<const N: usize>(x: &[f64], out: &mut [f64]) {
    leave_one_out(N, x, out);
}

#[kernel(block = 32)]
fn by_specialize(#[specialize] degree: usize, x: &[f64], out: &mut [f64]) {
    leave_one_out(degree, x, out);
}

/// The expected results: each sums the products of all subsets of `degree` elements.
fn in_plain_rust(degree: usize, x: &[f64]) -> Vec<f64> {
    let product = |subset: u32| (0..x.len()).filter(|i| subset >> i & 1 == 1).map(|i| x[i]).product::<f64>();
    let subsets =
        |p: usize| (0u32..1 << x.len()).filter(move |set| set.count_ones() as usize == degree && set >> p & 1 == 0);
    (0..x.len()).map(|p| subsets(p).map(product).sum()).collect()
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let (x, mut out) = (dev.upload(&values)?, dev.zeros(values.len())?);
    println!("on {dev}");

    by_const_generic::<2>(&x, &mut out).threads(x.len()).run(&dev)?;
    assert_eq!(out.to_vec()?, in_plain_rust(2, &values));
    println!("degree 2, by a const generic: {:?}", out.to_vec()?);

    for degree in 3..values.len() {
        by_specialize(degree, &x, &mut out).threads(x.len()).run(&dev)?;
        assert_eq!(out.to_vec()?, in_plain_rust(degree, &values));
        println!("degree {degree}, by #[specialize]:   {:?}", out.to_vec()?);
    }
    Ok(())
}
