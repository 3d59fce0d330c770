//! Which scalars operators read and write, also through references. `touching.rs` explains the notation.

use crate::touching::{Item, touches};
use std::ops::{Add, AddAssign, Sub};
use warpsmith::prelude::*;

#[device]
impl AddAssign<u32> for Item {
    fn add_assign(&mut self, value: u32) {
        self.k += value;
    }
}

#[device]
impl Add for &Item {
    type Output = u32;

    fn add(self, other: Self) -> u32 {
        self.k + other.s[0]
    }
}

#[device]
impl Sub for Item {
    type Output = u32;

    fn sub(self, other: Self) -> u32 {
        self.k - other.k
    }
}

#[device]
impl PartialEq<u32> for Item {
    fn eq(&self, &key: &u32) -> bool {
        self.k == key
    }
}

const ONE: u32 = 1;

touches! { |n, e|
    arithmetic_on_references: "n0 e0.k" { let (p, q) = (&n[0], &e[0].k); p + q }
    arithmetic_with_a_constant: "n1" { &n[1] * ONE }
    unary_operators: "n0 e1.a" { let (p, q) = (&n[0], &e[1].a); !p + (-q) as u32 }
    update_by_a_reference: "n1" { let mut own = 0; own += &n[1]; own }
    update_through_a_reference: "| n0" { let p = &mut n[0]; *p += ONE; 0 }
    comparison_of_references: "n0 n1" { let (p, q) = (&n[0], &n[1]); (p < q) as u32 }
    comparison_of_mutable_references: "n0 e0.k" { let (p, q) = (&mut n[0], &mut e[0].k); (p == q && p >= q) as u32 }
    comparison_of_options: "n0" { (n.first() == Some(&0)) as u32 }
    comparison_of_tuples: "n0 n1" { let pair = ((&n[0], 1), (&n[1], 2)); (pair.0 < pair.1) as u32 }
    comparison_of_arrays: "e0.s0 e0.s1 e0.s2" { (e[0].s == [0; 3]) as u32 }
    derived_equality: "e0 e1" { let p = &e[1]; (e[0] == *p) as u32 }
    derived_equality_of_references: "e0 e1" { (&e[0] != &e[1]) as u32 }
    own_equality: "n1 e0.k" { (e[0] == n[1]) as u32 }
    own_update: "| e1.k" { e[1] += 2; 0 }
    own_operator_on_references: "e0.k e1.s0" { &e[0] + &e[1] }
    own_operator_on_values: "e0 e1" { e[0] - e[1] }
    assertion: "n0 n1" { let (p, q) = (&n[0], &mut 0); assert_eq!(p, q); assert!(n.get(1) < Some(&1)); 0 }
    format: "n0 e0.k" { let p = &e[0]; println!("{} {:?}", &n[0], (1, Some(&p.k))); 0 }
    part_of_a_tuple_that_moves: "| n0" { let pair = (&mut n[0], 1); let moved = pair.0; *moved = pair.1; 0 }
}
