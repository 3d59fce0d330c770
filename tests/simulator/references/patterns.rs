//! Which scalars patterns read and write. `touching.rs` explains the notation.

use crate::touching::{Item, touches};
use warpsmith::prelude::*;

#[device]
fn in_parameters(&number: &u32, &Item { k, .. }: &Item, Item { s, .. }: &Item) -> u32 {
    number + k + s[2]
}

const ZERO: u32 = 0;

touches! { |n, e|
    wildcard: "" { let _ = e[0]; let ref _whole = e[1]; let &_ = &n[0]; 0 }
    reference_pattern: "n1" { let p = &mut n[1]; let &mut value = p; value }
    two_references: "n0" { let (&inner, &&value) = (&&n[1], &&n[0]); let _unread = inner; value }
    fields_of_an_element: "e0.k" { let Item { k, .. } = e[0]; k }
    fields_through_a_reference: "e1.a e1.s1" { let p = &e[1]; let Item { a, s: [_, middle, _], .. } = *p; a as u32 + middle }
    fields_behind_a_reference_pattern: "e0.s1 e0.s2" { let &Item { s: [_, rest @ ..], ref k, .. } = &e[0]; let _unread = k; rest[0] }
    fields_that_stay_references: "e0.k | e0.s0" { let Item { a: _a, k, s: [first, ..] } = &mut e[0]; *first = *k; 0 }
    fields_of_a_result: "e1.k" { let Item { k, .. } = *e.last().unwrap(); k }
    element_with_an_index_in_memory: "n0 e0.s0" { let [first, ..] = e[n[0] as usize].s; first }
    parameters: "n1 e0.k e1.s2" { in_parameters(&n[1], &e[0], &e[1]) }
    closure_parameters: "n0 e1.k" { let add = |&a, &Item { k, .. }: &Item| k + a; add(&n[0], &e[1]) }
    loop_variable: "e0.k e1.k" { let mut sum = 0; for (i, &Item { k, .. }) in e.iter().enumerate() { sum += k * i as u32; } sum }

    literal: "n0" { match n[0] { 0 => 1, 1 => 2, _ => 3 } }
    literal_through_a_reference: "n1" { let p = &mut n[1]; match p { 1..=5 => 1, _ => 0 } }
    constant: "n0" { matches!(n.first(), Some(&ZERO)) as u32 }
    only_the_arm_that_is_taken: "e0.k e0.s0" {
        match e[0] { Item { k: 1, a, .. } => a as u32, Item { s: [first, ..], k: 0, .. } => first, whole => whole.k }
    }
    alternatives: "e0.k e0.s2" {
        match &e[0] { &(Item { k: 1, s: [found, ..], .. } | Item { s: [.., found], .. }) => found }
    }
    binding_in_an_arm: "e1" { match e[1] { whole if whole.k > 0 => 1, _ => 0 } }
    if_let: "n1" { let found = n.get(1); if let Some(&value) = found { value } else { 0 } }
    if_let_that_fails: "" { let pair = (n.get(2), &n[0]); if let (Some(_), &value) = pair { value } else { 0 } }
    else_if_let: "e1.k" { let p = &mut e[1]; if n.is_empty() { 0 } else if let Item { k: 1, .. } = p { 1 } else { p.k } }
    chain: "n0 e0.k" { let p = &e[0]; if let Some(0) = n.first() && let Item { k: 0, .. } = p { 1 } else { 0 } }
    while_let: "n0 n1" {
        let (mut i, mut found) = (0, n.first());
        'all: while let Some(&value) = found { i += 1; found = n.get(i); if value == 0 { continue 'all; } }
        0
    }
    let_else: "e0.s1" { let Item { s: [_, 0, _], .. } = e[0] else { return }; 0 }
    assignment: "e0.s0 e0.s1 e0.s2" { let (a, b, c); [a, b, c] = e[0].s; a + b + c }
}
