//! What rustc cannot see is refused at the first launch, on every back end.

use crate::harness::assert_fails;
use std::ops::{Deref, Index};
use warpsmith::{Result, prelude::*};

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Tagged {
    value: u32,
    tag: u32,
}

impl PartialEq for Tagged {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Tagged {
    fn abs(self) -> u32 {
        self.value
    }
}

#[device]
impl Tagged {
    fn first(&self) -> u32 {
        self.value
    }
}

impl Deref for Tagged {
    type Target = u32;

    fn deref(&self) -> &u32 {
        &self.tag
    }
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Wrapper {
    value: u32,
    inner: Tagged,
}

impl Deref for Wrapper {
    type Target = Tagged;

    fn deref(&self) -> &Tagged {
        &self.inner
    }
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(u8)]
enum Choice {
    None,
    One,
}

#[device]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[device]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

/// A trait whose methods are named like built-in ones, but mean something else.
trait SortKey: Float {
    fn to_bits(self) -> u32;
    fn from_bits(bits: u32) -> Self;
}

impl SortKey for f32 {
    fn to_bits(self) -> u32 {
        !self.to_bits()
    }

    fn from_bits(bits: u32) -> Self {
        Self::from_bits(!bits)
    }
}

#[device]
fn key_of<T: SortKey>(x: T) -> u32 {
    x.abs().to_bits()
}

#[device]
fn zero_of<T: SortKey>() -> T {
    T::from_bits(0)
}

type Numbers = [u32];

impl Index<Tagged> for [u32; 2] {
    type Output = u32;

    fn index(&self, _: Tagged) -> &u32 {
        &self[1]
    }
}

#[device]
fn tag_of(tagged: &Tagged) -> u32 {
    let Tagged { value, .. } = *tagged;
    value
}

mod grid {
    #[warpsmith::device]
    pub fn dim() -> super::Tagged {
        super::Tagged { value: 1, tag: 2 }
    }
}

#[kernel(block = 1)]
#[allow(unreachable_patterns, unused_assignments)]
fn refused(#[specialize] case: u8, tagged: Tagged, out: &mut [u32]) {
    match case {
        0 => out[0] = is_even(out[0]) as u32,
        1 => out[0] = (tagged == Tagged { value: 0, tag: 1 }) as u32,
        2 => out[0] = tagged.abs(),
        3 => {
            let element = &mut out[0];
            block::sync();
            *element = 1;
        }
        4 => {
            let element = &mut out[0];
            for _ in 0..2 {
                *element += 1;
                block::sync();
            }
        }
        5 => out[0] = local::array::<u32>(1).atomic_add(0, 1),
        6 => {
            let mut rest = 0..4;
            out[0] = rest.any(|i| i == 1) as u32 + rest.sum::<u32>();
        }
        7 => out[0] = (0..4).map(|i| i * 2).enumerate().rev().fold(0, |all, (at, i)| all * at as u32 + i),
        8 => out[0] = (0..4).cmp(0..3).is_lt() as u32,
        9 => out[0] = [tagged].contains(&tagged) as u32,
        10 => out[0] = key_of(-1.0f32),
        11 => out[0] = zero_of::<f32>() as u32,
        12 => out[0] = Wrapper { value: 1, inner: tagged }.first(),
        13 => {
            let number: &u32 = &tagged;
            out[0] = *number as u8 as u32;
        }
        14 => {
            use Choice::*;
            out[0] = matches!(One, None) as u32;
        }
        15 => out[0] = matches!(Choice::One, Choice::None { .. } | Choice::None {}) as u32,
        16 => out[0] = matches!(out[0].checked_sub(1), None {}) as u32,
        17 => out[0] = Choice::One {} as u32,
        18 => {
            let (first, second) = ([out[0], 1], [50, 60]);
            let mut row = &first;
            out[0] = row[{
                row = &second;
                0
            }];
        }
        19 => {
            let (mut first, mut second, mut third) = (0, 0, 0);
            let (mut cell, other) = (&mut first, &mut second);
            let write = || {
                cell = other;
                let moved = cell;
                *moved = 1;
            };
            cell = &mut third;
            write();
            out[0] = *cell;
        }
        20 => out[0] = (grid::dim() == grid::dim()) as u32,
        21 => {
            let wrapper = Wrapper { value: 1, inner: tagged };
            out[0] = tag_of(&wrapper);
        }
        22 => out[0] = [1u32, 2][tagged],
        23 => {
            let (long, short): (&Numbers, &Numbers) = (&[out[0]; 40], &[1, 1]);
            out[0] = (long == short) as u32;
        }
        24 => {
            let short: &Numbers = &[out[0], 1];
            out[0] = matches!(short, [_, _, _]) as u32;
        }
        25 => out[0] = [shared::array::<u32>(8), shared::array::<u32>(8)][0].len() as u32,
        26 => out[0] = Some(out[0]).take().unwrap(),
        27 => {
            let chosen: &Numbers = if out[0] > 0 { &[1, 2] } else { &[3] };
            out[0] = chosen[0];
        }
        28 => {
            let (mut first, mut second) = (out[0], 2);
            out[0] = std::mem::replace(std::cmp::min(&mut first, &mut second), 7);
        }
        _ => {
            let given: u32 = out[0];
            let next = || {
                let number: Option<u32> = given.try_into().unwrap();
                Some(number? + 1)
            };
            out[0] = next().unwrap_or(77);
        }
    }
}

#[test]
fn each_refusal_names_its_cause_and_its_file() -> Result<()> {
    let dev = Device::auto()?;
    let causes = [
        "`is_even` calls `is_odd` calls `is_even`",
        "#[device] impl PartialEq",
        "`Tagged::abs` is not a #[device] function",
        "lives across a barrier",
        "lives across a barrier",
        "local array",
        "cannot go on after `any`",
        "`rev` cannot follow these adaptors",
        "no method `cmp`",
        "`contains` looks for numbers",
        "SortKey>::to_bits`, which is not #[device] code",
        "SortKey>::from_bits`",
        "not of `Wrapper`: on the GPU `Deref` is not followed",
        "`Deref` is not followed",
        "write your own with its type",
        "a variant has no braces",
        "a variant has no braces",
        "a variant has no braces",
        "cannot assign the reference that it indexes",
        "cannot both assign a `&mut` variable and move it",
        "named like a built-in number",
        "`Deref` is not followed: name the field of `Wrapper`",
        "your own `Index` is not called",
        "a slice cannot be compared",
        "cannot take a slice apart",
        "cannot hold local or shared arrays",
        "write `mem::replace(&mut option, None)`",
        "arrays of two lengths do not meet",
        "choose the reference with an `if`",
        "does not convert into an `Option`",
    ];
    for (case, cause) in (0..).zip(causes) {
        assert_fails(
            refused(case, Tagged { value: 0, tag: 0 }, &mut dev.zeros(1)?).grid(1).run(&dev),
            &[cause, "refusals.rs:"],
        );
    }
    Ok(())
}
