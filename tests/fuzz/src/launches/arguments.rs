//! What the kernels are given.

use crate::random::Random;
use std::fmt::Debug;
use warpsmith::prelude::*;

/// The elements before and after each slice in its buffer, which no kernel may write.
pub const MARGIN: usize = 16;

/// A number that plain Rust and kernels convert alike.
pub trait Element: DeviceCopy + Debug {
    fn from_integer(value: i32) -> Self;
}

macro_rules! elements {
    ($($ty:ty = $convert:expr;)*) => {
        $(impl Element for $ty {
            fn from_integer(value: i32) -> Self {
                $convert(value)
            }
        })*
    };
}

elements! {
    u8 = |value| value as u8;
    i16 = |value| value as i16;
    u32 = |value| value as u32;
    i64 = i64::from;
    f32 = |value| value as f32 / 37.0;
    f64 = |value| f64::from(value) / 37.0;
    f16 = |value| f16::from_f32(value as f32 / 3700.0);
    bf16 = |value| bf16::from_f32(value as f32 / 37.0);
}

#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Numbers {
    /// The threads below this do something.
    pub n: usize,
    pub width: usize,
    pub divisor: i64,
    pub rank: usize,
    pub lens: [usize; 4],
    pub strides: [u32; 4],
}

/// A node of a tree, whose children come after it. A leaf has 0 for both.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Node {
    pub weights: [u16; 2],
    pub children: [u32; 2],
    pub key: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Cell {
    pub place: [u32; 3],
    pub tag: u8,
    pub age: u16,
    pub speed: [u32; 3],
    pub mass: u32,
}

/// A slice in a buffer that has room on both sides.
#[derive(Clone, Debug)]
pub struct Part<T> {
    pub whole: Vec<T>,
    pub range: std::ops::Range<usize>,
}

impl<T> Part<T> {
    pub fn get(&mut self) -> &mut [T] {
        &mut self.whole[self.range.clone()]
    }
}

#[derive(Clone, Debug)]
pub struct Arguments<I, O> {
    pub numbers: Numbers,
    pub x: Part<I>,
    pub z: Part<I>,
    /// Indices of the `n` elements.
    pub index: Part<u32>,
    /// Such indices, or -1.
    pub signed: Part<i32>,
    /// `n + 1` positions among the elements, which mostly rise.
    pub starts: Part<u32>,
    pub nodes: Part<Node>,
    pub out: Part<O>,
    pub cells: Part<Cell>,
    pub counts: Part<u32>,
}

/// Draws slices, of which a few are at an odd offset or one element short.
struct Drawer<'a> {
    random: &'a mut Random,
    is_misaligned: bool,
    is_flawed: bool,
}

impl Drawer<'_> {
    fn part<T: Clone>(&mut self, len: usize, mut element: impl FnMut(&mut Random, usize) -> T) -> Part<T> {
        let start = MARGIN - if self.is_misaligned && self.random.one_in(2) { 1 + self.random.below(7) } else { 0 };
        let whole = (0..start + len + MARGIN).map(|at| element(self.random, at.saturating_sub(start))).collect();
        let missing = if self.is_flawed && self.random.one_in(5) { self.random.pick(&[1, 1, 1, len]) } else { 0 };
        Part { whole, range: start..start + len - missing }
    }

    /// Makes one element of some parts `wrong`.
    fn spoil<T>(&mut self, part: &mut Part<T>, wrong: impl FnOnce(&mut Random, &mut T)) {
        if self.is_flawed && !part.range.is_empty() && self.random.one_in(3) {
            let at = self.random.below(part.range.len());
            wrong(self.random, &mut part.get()[at]);
        }
    }
}

impl<I: Element, O: Element> Arguments<I, O> {
    pub(super) fn new(random: &mut Random) -> Self {
        let width = random.pick(&[8, 16, 24, 5, 1]);
        let n = width * (1 + random.below(9)) + if random.one_in(2) { random.below(width) } else { 0 };
        let (is_misaligned, is_flawed) = (random.one_in(3), random.one_in(3));
        let mut lens = [0; 4].map(|_| 1 + random.below(3));
        let strides = [0; 4].map(|_| random.below(n / 8 + 1) as u32);
        lens[random.below(4)] *= usize::from(!is_flawed || !random.one_in(8));
        let rank = random.below(if is_flawed { 6 } else { 5 });
        let divisor = random.integer(i64::MIN.into(), i64::MAX.into()) as i64;
        let numbers = Numbers { n, width, divisor, rank, lens, strides };

        let mut drawer = Drawer { random, is_misaligned, is_flawed };
        let number = |random: &mut Random| random.integer(-9000, 9000) as i32;
        let [x, z] = [0; 2].map(|_| drawer.part(n, |random, _| I::from_integer(number(random))));
        let mut index = drawer.part(n, |random, _| random.below(n) as u32);
        let mut signed = drawer.part(n, |random, _| random.below(n + 1) as i32 - 1);
        let mut starts = drawer.part(n + 1, |random, at| (at / 7 * 7 + random.below(2) * (at % 7)).min(n) as u32);
        let mut nodes = drawer.part(n, |random, at| Node {
            weights: [0; 2].map(|_| random.word() as u16),
            children: if 2 * at + 2 < n { [2 * at as u32 + 1, 2 * at as u32 + 2] } else { [0; 2] },
            key: random.word() as u32,
        });
        let beyond = |random: &mut Random| random.pick(&[n as u32, n as u32 + 1, 1 << 31, u32::MAX]);
        drawer.spoil(&mut index, |random, index| *index = beyond(random));
        drawer.spoil(&mut signed, |random, index| *index = beyond(random) as i32);
        drawer.spoil(&mut starts, |random, start| *start = beyond(random));
        drawer.spoil(&mut nodes, |random, node| node.children[1] = beyond(random));
        let out = drawer.part(n, |random, _| O::from_integer(number(random)));
        let cells = drawer.part(n, |random, _| {
            let [place, speed] = [0; 2].map(|_| [0; 3].map(|_| random.word() as u32));
            Cell { place, tag: random.word() as u8, age: random.word() as u16, speed, mass: random.word() as u32 }
        });
        let counts = drawer.part(n, |random, _| random.word() as u32);
        Self { numbers, x, z, index, signed, starts, nodes, out, cells, counts }
    }
}
