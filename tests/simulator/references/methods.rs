//! Which scalars built-in methods and the user's own read and write. `touching.rs` explains the notation.

use crate::touching::{Item, touches};
use warpsmith::prelude::*;

/// Most of these methods are named like built-ins that do something else.
#[device]
impl Item {
    fn fill(&mut self, at: usize, value: u32) -> u32 {
        self.s[at] = value;
        0
    }

    fn copy_from_slice(&mut self, values: &[u32]) -> u32 {
        self.k = values[0];
        0
    }

    fn dot(&self, x: &[u32], at: usize) -> u32 {
        x[at] * self.s[at]
    }

    fn abs(&mut self) -> u32 {
        self.a = self.a.abs();
        0
    }

    fn is_unused(&self) -> u32 {
        0
    }

    fn min(&self, other: &Self) -> u32 {
        self.k.min(other.s[0])
    }

    fn iter(&self) -> &u32 {
        &self.k
    }

    fn len(&self) -> &u32 {
        &self.s[2]
    }

    fn total(&self) -> u32 {
        self.s.iter().sum()
    }

    fn by_value(self) -> u32 {
        self.k
    }
}

#[device]
fn both<'a>(n: &'a mut [u32], e: &'a mut [Item]) -> (&'a mut u32, &'a mut Item) {
    (&mut n[1], &mut e[1])
}

type Hidden<'a> = &'a Item;

#[device]
fn behind_an_alias(item: Hidden) -> u32 {
    item.k
}

#[device]
fn next(counter: &mut usize) -> usize {
    *counter += 1;
    *counter - 1
}

touches! { |n, e|
    own_method_that_writes: "| e0.s1" { e[0].fill(1, 7) }
    own_method_that_takes_a_slice: "n0 | e1.k" { e[1].copy_from_slice(n) }
    own_method_that_reads: "n1 e0.s1" { e[0].dot(n, 1) }
    own_method_named_like_a_numbers: "| e0.a" { e[0].abs() }
    own_method_that_uses_nothing: "" { e[0].is_unused() }
    own_method_with_a_reference: "e0.k e1.s0" { e[0].min(&e[1]) }
    own_methods_that_lend: "e0.k e1.s2" { e[0].iter().pow(2) + e[1].len() }
    own_method_over_an_array: "e0.s0 e0.s1 e0.s2" { e[0].total() }
    own_method_by_value: "e1" { e[1].by_value() }
    own_method_by_value_through_a_reference: "e1" { let p = &mut e[1]; p.by_value() }
    own_method_by_its_path: "| e0.s2" { Item::fill(&mut e[0], 2, 7) }

    reference_alone: "" { let (_p, _q) = (&n[0], &mut e[0]); 0 }
    field_through_a_reference: "e0.k" { let p = &e[0]; n.len() as u32 + p.k }
    field_through_an_alias: "e1.k" { behind_an_alias(&e[1]) }
    number_method_on_an_element: "n1" { n[1].count_ones() }
    number_method_on_a_field: "e0.a" { e[0].a.cbrt() as u32 }
    number_method_through_a_mutable_reference: "e1.a" { let p = &mut e[1]; p.a.cbrt() as u32 }
    number_method_on_a_reference: "n0" { let p = &mut n[0]; p.reverse_bits() }
    number_method_on_references: "n0" { let p = &&&n[0]; p.isqrt() }
    number_method_on_a_result: "n1 e0.k" { n.last().unwrap().swap_bytes() + e.get(0).unwrap().k.leading_ones() }
    number_method_on_parts_of_a_result: "n1 e1.s1" { both(n, e).0.count_ones() + both(n, e).1.s[1].count_zeros() }
    number_method_with_an_index_that_counts: "n0" { let mut i = 0; n[next(&mut i)].pow(2) + [0, 0][i] }
    number_method_with_an_index_in_memory: "n1 e0.k" { e[n[1] as usize].k.pow(2) }
    number_method_on_a_reference_that_changes: "n1" { let own = 5u32; let mut p = &own; let old = *p; p = &n[1]; p.pow(old) }
    conversions: "n0 n1" { let wide: u64 = n[0].into(); let p = &n[1]; let q: u8 = (*p).try_into().unwrap(); wide as u32 + q as u32 }
    comparing_methods: "n0 n1 e0.a e1.a" { (n[0].cmp(&n[1]).is_eq() && e[0].a.total_cmp(&e[1].a).is_eq()) as u32 }
    comparing_functions: "n1 e0.a e1.a" { let _greater = core::cmp::max(&n[1], &1); f32::total_cmp(&e[0].a, &e[1].a).is_eq() as u32 }
    least_of_references: "n0 n1" { let (p, q) = (&n[0], &n[1]); let _least = p.min(q); 0 }
    range_contains: "n1" { (0..5).contains(&n[1]) as u32 }
    clone_of_an_element: "e0" { let p = &e[0]; p.clone().k }

    option_that_is_not_opened: "" { n.get(0).is_some() as u32 + e.first().or(e.last()).map_or(0, |_| 1) }
    option_copied: "n1" { let found = n.get(1); found.copied().unwrap_or(0) }
    option_with_a_default: "n0" { *n.get(0).unwrap_or(&n[1]) }
    option_assigned_later: "e1.k" { let mut found = None; if e.len() > 1 { found = e.get(1); } found.map_or(0, |it| it.k) }

    slice_contains: "n0 e0.k" { n.contains(&e[0].k) as u32 }
    slice_partition_point: "e1.k" { e.partition_point(|it| it.k == 0) as u32 }
    slice_by_a_range_in_a_variable: "| n1" { let range = 1..2; n[range].fill(3); 0 }
    array_len: "" { (e[0].s.len() + e[1].s.first().is_some() as usize) as u32 }
    array_fill: "| e0.s0 e0.s1 e0.s2" { let p = &mut e[0].s; p.fill(1); 0 }
    array_swap: "| e1.s0 e1.s1" { e[1].s.swap(0, 1); 0 }
    array_reverse: "| e1.s0 e1.s2" { e[1].s.reverse(); 0 }
    array_contains: "e0.s0 e0.s1 e0.s2" { e[0].s.contains(&1) as u32 }
    array_copy_from_slice: "n0 n1 | e0.s1 e0.s2" { e[0].s.split_at_mut(1).1.copy_from_slice(n); 0 }
    array_from_a_slice: "n0 n1" { let mut own = [0; 2]; own.copy_from_slice(n); own[0] }
    array_chunks: "| e0.s2" { for chunk in e[0].s.chunks_mut(2).skip(1) { chunk.fill(1); } 0 }
    array_map: "e0.s0 e0.s1 e0.s2" { e[0].s.map(|v| v + 1)[0] }
    array_by_value: "e1.s0 e1.s1 e1.s2" { e[1].s.into_iter().count() as u32 }

    swap: "| n0 e0.k" { core::mem::swap(&mut n[0], &mut e[0].k); 0 }
    swap_of_references: "| n1 e1.s0" { let (p, q) = both(n, e); core::mem::swap(p, &mut q.s[0]); 0 }
    swap_of_the_references_themselves: "" { let (mut p, mut q) = (&n[0], &n[1]); core::mem::swap(&mut p, &mut q); 0 }
    replace: "| e0.s1" { core::mem::replace(&mut e[0].s[1], 4) }
}
