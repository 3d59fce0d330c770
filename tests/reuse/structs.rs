//! `#[device] struct`.

use crate::harness::assert_fails;
use std::marker::PhantomData;
use std::ops::{AddAssign, Deref, Mul};
use warpsmith::{Result, prelude::*};

#[device]
#[derive(Clone, Copy)]
struct Rows<'a, T> {
    data: &'a [T],
    cols: usize,
}

#[device]
impl<'a, T: DeviceCopy> Rows<'a, T> {
    fn new(data: &'a [T], cols: usize) -> Self {
        Self { data, cols }
    }

    fn row(self, row: usize) -> &'a [T] {
        &self.data[row * self.cols..][..self.cols]
    }
}

#[device]
struct Writer<'a> {
    out: &'a mut [u32],
    count: &'a mut usize,
}

#[device]
impl Writer<'_> {
    fn push(&mut self, value: u32) {
        self.out[*self.count] = value;
        *self.count += 1;
    }
}

#[device]
struct Stack<T> {
    items: Array1<T>,
    len: usize,
}

#[device]
impl<T: DeviceCopy> Stack<T> {
    fn new(#[specialize] capacity: usize) -> Self {
        Self { items: local::array::<T>(capacity), len: 0 }
    }

    fn push(&mut self, value: T) {
        self.items[self.len] = value;
        self.len += 1;
    }

    fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        Some(self.items[self.len])
    }
}

/// Anything that has a value at each position.
#[device]
trait Source {
    type Item: Scalar;

    fn at(&self, i: usize) -> Self::Item;
}

#[device]
impl<T: Scalar> Source for Rows<'_, T> {
    type Item = T;

    fn at(&self, i: usize) -> T {
        self.data[i]
    }
}

#[device]
struct Product<A, B>(A, B);

#[device]
impl<A: Source, B: Source<Item = A::Item>> Source for Product<A, B> {
    type Item = A::Item;

    fn at(&self, i: usize) -> Self::Item {
        self.0.at(i) * self.1.at(i)
    }
}

#[device]
impl<'a, 'b, T: Scalar> Mul<Rows<'b, T>> for Rows<'a, T> {
    type Output = Product<Self, Rows<'b, T>>;

    fn mul(self, other: Rows<'b, T>) -> Self::Output {
        Product(self, other)
    }
}

#[device]
fn total<S: Source>(source: &S, len: usize) -> S::Item {
    (0..len).map(|i| source.at(i)).sum()
}

#[device]
struct Metres;

#[device]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Length<Unit> {
    value: u32,
    unit: PhantomData<Unit>,
}

#[device]
#[derive(Debug, PartialEq)]
struct Tally {
    sum: u32,
    last: Option<u32>,
}

#[device]
impl Tally {
    const EMPTY: Self = Self { sum: 0, last: None };

    fn with(self, value: u32) -> Self {
        Self { sum: self.sum + value, last: Some(value) }
    }
}

#[device]
impl AddAssign<u32> for Tally {
    fn add_assign(&mut self, value: u32) {
        *self = Self { sum: self.sum + value, ..*self };
    }
}

#[device]
#[derive(Clone, Copy)]
struct Best<T>(T);

#[device]
struct Cursor<'a> {
    rest: NdViewMut<'a, u32, 1>,
}

#[device]
impl Cursor<'_> {
    fn skipped(mut self) -> Self {
        let len = self.rest.len();
        self.rest = self.rest.narrow(0, 1..len);
        self
    }
}

gives! {
    fn a_field_that_was_moved_out_is_assigned_again(out: &mut [u32]) = [0, 0, 7], {
        let mut pair = (Cursor { rest: out.view_mut([3]) }.skipped(), 7);
        let rest = pair.0.rest;
        pair.0.rest = rest.narrow(0, 1..2);
        pair.0.rest[[0]] = pair.1;
    }

    fn a_struct_holds_slices_and_references(out: &mut [u32]) = [4, 1, 2, 3], {
        let (table, mut count) = ([1, 2, 3, 4], 0);
        let mut rows = Rows::new(&table, 2);
        let mut writer = Writer { out: &mut out[..3], count: &mut count };
        writer.push(rows.row(1)[1]);
        writer.push(rows.row(0)[0]);
        rows.data = &rows.data[1..];
        let Rows { data, cols: _ } = rows;
        writer.push(data[0]);
        out[3] = count as u32;
    }

    fn a_struct_owns_its_array(out: &mut [u32]) = [2, 1, 99, 7], {
        let (mut first, mut second) = (Stack::new(4), Stack::new(4));
        first.push(7);
        second.push(1);
        second.push(2);
        std::mem::swap(&mut first, &mut second);
        for slot in &mut out[..3] {
            *slot = first.pop().unwrap_or(99);
        }
        let Stack { items, .. } = second;
        out[3] = items[0];
    }

    fn a_type_parameter_may_borrow_a_local_variable(out: &mut [u32]) = [0, 11, 22], {
        for round in 0..3 {
            let (a, b) = ([1, 2], [3 * round, 4 * round]);
            let mut product = Rows::new(&a, 1) * Rows::new(&b, 1);
            product.0.cols += 1;
            out[round as usize] = total(&product, 2);
        }
    }

    fn constants_need_not_be_copy(out: &mut [u32]) = [12, 4, 1, 5], {
        let mut tally = Tally::EMPTY.with(3).with(4);
        tally += 5;
        assert_eq!(tally, Tally { sum: 12, last: Some(4) });
        (out[0], out[1]) = (tally.sum, tally.last.unwrap());
        tally = Tally::EMPTY;
        out[2] = (tally != Tally::EMPTY.with(0)) as u32;
        let (_unit, length) = (Metres, Length::<Metres> { value: 5, unit: PhantomData });
        out[3] = length.value;
    }

    fn a_closure_copies_or_moves_a_struct_as_rust_does(out: &mut [u32]) = [8, 3, 0], {
        let mut best = Best(2u32);
        let mut double = || {
            let old = best;
            best = Best(old.0 * 2);
        };
        double();
        double();
        out[0] = best.0;
        let mut tally = Tally::EMPTY.with(3);
        let sum = || tally.with(0).sum;
        tally = Tally::EMPTY;
        (out[1], out[2]) = (sum(), tally.sum);
    }
}

#[device]
struct Tile {
    cells: Array1<u32>,
}

#[device]
impl Tile {
    fn staged(value: u32, #[specialize] syncs: bool) -> Self {
        let mut tile = Self { cells: shared::array::<u32>(2) };
        tile.cells[thread::idx().x] = value;
        if syncs {
            block::sync();
        }
        tile
    }

    fn other(self) -> u32 {
        self.cells[1 - thread::idx().x]
    }
}

#[device]
struct Slot<'a> {
    element: &'a mut u32,
}

#[kernel(block = 2)]
fn exchange(#[specialize] syncs: bool, shares_a_slot: bool, x: &mut [u32]) {
    let t = thread::idx().x;
    let (first, second) = (Tile::staged(x[t], syncs), Tile::staged(100, syncs));
    let sum = first.other() + second.other();
    let slot = Slot { element: &mut x[if shares_a_slot { 0 } else { t }] };
    let element = slot.element;
    *element = sum;
}

testkit::on_each_back_end! {
    fn two_structs_own_two_shared_arrays(dev: &Device) -> Result<()> {
        let mut x = dev.upload(&[1, 2])?;
        exchange(true, false, &mut x).grid(1).run(dev)?;
        assert_eq!(x.to_vec()?, [102, 101]);
        Ok(())
    }
}

#[test]
fn the_simulator_sees_through_fields() -> Result<()> {
    let sim = Device::simulator();
    assert_fails(exchange(false, false, &mut sim.zeros(2)?).grid(1).run(&sim), &["shared memory"]);
    assert_fails(exchange(true, true, &mut sim.zeros(2)?).grid(1).run(&sim), &["data race", "x[0]"]);
    Ok(())
}

#[kernel(block = 32)]
fn through_abstractions(cols: usize, a: &[f32], b: &[f32], out: &mut [f32]) {
    let row = thread::global_idx().x;
    if row < out.len() {
        let (a, b) = (Rows::new(Rows::new(a, cols).row(row), 1), Rows::new(b, 1));
        out[row] = total(&(a * b), cols);
    }
}

#[test]
fn structs_and_traits_keep_the_proofs() -> Result<()> {
    let sim = Device::simulator();
    let (a, b, mut out) = (sim.zeros(50 * 7)?, sim.zeros(7)?, sim.zeros(50)?);
    let source = through_abstractions(7, &a, &b, &mut out).threads(50).cuda_source()?;
    assert!(!source.contains("Reporter") && !source.contains("struct"), "{source}");
    Ok(())
}

impl Deref for Metres {
    type Target = u32;

    fn deref(&self) -> &u32 {
        &5
    }
}

impl Clone for Tally {
    fn clone(&self) -> Self {
        Self::EMPTY
    }
}

impl PartialEq for Metres {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

#[device]
fn read(value: &u32) -> u32 {
    *value
}

fails! {
    deref_is_refused: "`Deref` is not followed", |_x| read(&Metres);
    a_clone_that_is_not_derived_is_refused: "#[derive(Clone)]", |x| Tally::EMPTY.with(x).clone();
    an_equality_that_is_not_derived_is_refused: "#[device] impl PartialEq", |_x| Metres == Metres;
    an_array_of_them_is_refused: "an array cannot hold", |x| [Best(x); 2];
}
