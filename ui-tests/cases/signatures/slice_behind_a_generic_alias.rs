#![deny(deprecated)]

use warpsmith::prelude::*;

type Rows<'a, T> = (&'a [T], usize);
type Pair<'a> = (&'a [f32], &'a mut [f32]);

#[device]
fn first<T: Scalar>(rows: Rows<'_, T>) -> T { //~ hides a slice | put #[device] on the alias
    rows.0[0]
}

#[device]
fn copy_first(pair: Pair) { //~ hides a slice
    pair.1[0] = pair.0[0];
}

fn main() {}
