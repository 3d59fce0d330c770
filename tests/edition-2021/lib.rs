//! Patterns that only the edition of 2021 allows, for the language tests.

#![allow(clippy::all)]

use warpsmith::prelude::*;

/// Gives `[x; 3]`. Behind a reference, `mut`, `&mut` and `ref` in a pattern reset the default binding mode.
#[device]
pub fn parts_behind_a_reference(x: u32) -> [u32; 3] {
    let mut pair = (x, 1u32);
    let (mut copied, _) = &mut pair;
    copied += 0;
    let (ref borrowed, _) = &mut pair;
    let read = *borrowed;
    pair.0 = 50;

    let mut cell = pair.0 - 50 + x;
    let holder = (&mut cell, 1u32);
    let (&mut looked_through, _) = &holder;
    *holder.0 = 50;
    [copied, read, looked_through]
}
