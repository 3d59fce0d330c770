//! Which scalars iterators and their adaptors read and write. `touching.rs` explains the notation.

use crate::touching::{Item, touches};
use warpsmith::prelude::*;

touches! { |n, e|
    count: "" { n.iter().count() as u32 + e.iter().rev().skip(1).count() as u32 }
    filter_by_position: "n1" { n.iter().enumerate().filter(|&(i, _)| i == 1).map(|(_, value)| value + 1).sum() }
    skip_after_a_closure: "e1.k" { e.iter().map(|it| &it.k).skip(1).sum() }
    last: "n1" { *n.iter().last().unwrap() }
    one_field_of_each: "e0.k e1.k" { e.iter().map(|it| it.k).sum() }
    sum: "n0 n1" { n.iter().sum::<u32>() }
    product_in_a_variable: "e0.s0 e0.s1 e0.s2" { let all = e[0].s.iter(); all.product() }
    sum_of_a_range_mapped: "n1" { (1..2).map(|i| &n[i]).sum() }
    greatest: "n0 n1" { n.iter().max().is_some() as u32 }
    least_of_mutable_references: "n0 n1" { n.iter_mut().min().is_some() as u32 }
    least_of_pairs: "n0 n1" { n.iter().zip(0..2).min().unwrap().1 }
    least_by_a_key: "e0.k e1.k" { e.iter().min_by_key(|it| it.k).is_some() as u32 }
    greatest_by_a_borrowed_key: "e0.k e1.k" { e.iter().max_by_key(|&it| &it.k).is_some() as u32 }
    greatest_by_a_closure: "e0.a e1.a" { e.iter().max_by(|x, y| x.a.total_cmp(&y.a)).is_some() as u32 }
    copied: "n0 n1" { n.iter().copied().fold(0, u32::max) }
    copied_and_skipped: "e0.s2" { e[0].s.iter().copied().skip(2).sum() }
    cloned_in_steps: "e0.s0 e0.s2" { e[0].s.iter().cloned().step_by(2).sum() }
    zip_with_a_shorter: "n0 n1 e0.s0 e0.s1" { e[0].s.iter().zip(n.iter()).map(|(a, b)| a * b).sum() }
    zip_as_a_function: "n0 n1 e1.s0 e1.s1" { core::iter::zip(&e[1].s, &*n).max().is_some() as u32 }
    position: "n0" { n.iter().position(|value| *value == 0).unwrap() as u32 }
    fold: "n0 n1" { n.iter().fold(0, |sum, value| sum + value) }
    loop_that_reads: "n0 n1" { let mut sum = 0; for value in n.iter_mut() { sum += value.count_ones(); } sum }
    loop_over_an_array: "e1.s0 e1.s1 e1.s2" { let mut sum = 0; for value in &e[1].s { sum += value; } sum }
    loop_that_writes: "| e0.a e1.a" { for it in e.iter_mut() { it.a = 1.0; } 0 }
    for_each_that_writes: "| e0.s1 e0.s2" { e[0].s.iter_mut().skip(1).for_each(|value| *value += 1); 0 }
    loop_that_swaps: "| n0 n1 e0.s0 e0.s1" { for (a, b) in n.iter_mut().zip(&mut e[0].s) { core::mem::swap(a, b); } 0 }
}

#[kernel(block = 4)]
fn over_partly_written(out: &mut [u32]) {
    let (mut items, t) = (shared::array::<Item>(4), thread::idx().x);
    items[t].k = 1;
    items[t].s[0] = 2;
    block::sync();
    let own = &items[3 - t];
    out[t] = items.iter().map(|it| it.k).sum::<u32>() + own.s[..1].iter().sum::<u32>() + own.k;
}

#[test]
fn a_reference_to_a_partly_written_struct_reads_only_what_is_used() -> warpsmith::Result<()> {
    let sim = Device::simulator();
    let mut out = sim.zeros(4)?;
    over_partly_written(&mut out).grid(1).run(&sim)?;
    assert_eq!(out.to_vec()?, [7; 4]);
    Ok(())
}
