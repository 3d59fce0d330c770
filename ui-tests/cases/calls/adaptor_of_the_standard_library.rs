use warpsmith::prelude::*;

#[kernel]
fn total(x: &mut [u32]) {
    x[0] = (0..3).flat_map(|i| 0..i).map(|j| j + 1).sum(); //~ `flat_map`
}

fn main() {}
