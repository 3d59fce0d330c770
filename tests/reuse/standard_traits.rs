//! `#[device] impl` of `Index`, `IndexMut`, `Default`, `From` and `PartialOrd`.

use crate::harness::assert_fails;
use std::cmp::Ordering;
use std::ops::{Index, IndexMut};
use warpsmith::{Result, prelude::*};

/// A ring, whose indices wrap.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Ring<T> {
    items: [T; 3],
    writes: u32,
}

#[device]
impl<T: Scalar> Index<i32> for Ring<T> {
    type Output = T;

    fn index(&self, at: i32) -> &T {
        &self.items[at.rem_euclid(3) as usize]
    }
}

#[device]
impl<T: Scalar> IndexMut<i32> for Ring<T> {
    fn index_mut(&mut self, at: i32) -> &mut T {
        self.writes += 1;
        &mut self.items[at.rem_euclid(3) as usize]
    }
}

#[device]
impl<T: Scalar> Default for Ring<T> {
    fn default() -> Self {
        Self { items: [T::ONE; 3], writes: Default::default() }
    }
}

#[device]
struct Matrix<'a> {
    data: &'a mut [u32],
    cols: usize,
}

#[device]
impl<'a> From<&'a mut [u32]> for Matrix<'a> {
    fn from(data: &'a mut [u32]) -> Self {
        Self { data, cols: 2 }
    }
}

#[device]
impl Index<usize> for Matrix<'_> {
    type Output = [u32];

    fn index(&self, row: usize) -> &[u32] {
        &self.data[row * self.cols..][..self.cols]
    }
}

#[device]
impl IndexMut<usize> for Matrix<'_> {
    fn index_mut(&mut self, row: usize) -> &mut Self::Output {
        &mut self.data[row * self.cols..][..self.cols]
    }
}

#[device]
impl Index<[u8; 2]> for Matrix<'_> {
    type Output = u32;

    fn index(&self, [row, col]: [u8; 2]) -> &u32 {
        &self[row as usize][col as usize]
    }
}

#[device]
fn last<C: Index<i32, Output = T> + Default, T: Scalar>(given: Option<&C>) -> T {
    given.map_or(C::default()[-1], |items| items[-1])
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Fraction(i32, i32);

#[device]
impl PartialOrd for Fraction {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self.1 != 0 && other.1 != 0).then(|| (self.0 * other.1).cmp(&(other.0 * self.1)))
    }
}

#[device]
impl From<i32> for Fraction {
    fn from(whole: i32) -> Self {
        Self(whole, 1)
    }
}

#[device]
impl From<Fraction> for i32 {
    fn from(fraction: Fraction) -> Self {
        fraction.0 / fraction.1
    }
}

#[device]
fn larger<T: PartialOrd + From<A>, A>(a: T, b: impl Fn() -> A) -> T {
    let b = T::from(b());
    if a < b { b } else { a }
}

gives! {
    fn an_index_reads_and_writes(out: &mut [u32]) = [7, 5, 2, 7, 1], {
        let mut ring = Ring::<u32>::default();
        ring[-1] = 7;
        let mut add = |value| ring[3] += value;
        add(4);
        out.copy_from_slice(&[ring[2], ring[0], ring.writes, last(Some(&ring)), last::<Ring<u32>, _>(None)]);
    }

    fn an_index_gives_a_slice_or_takes_an_array(out: &mut [u32]) = [0, 5, 6, 11], {
        let mut matrix = Matrix::from(&mut *out);
        matrix[0][1] = 5;
        matrix[1].fill(6);
        let other = matrix[[0, 1]];
        matrix[1].atomic_add(1, other);
    }

    fn a_default_takes_its_type_from_its_use(out: &mut [u32]) = [1, 9], {
        let ring: Ring<u32> = Ring { writes: 9, ..Default::default() };
        (out[0], out[1]) = (ring[1], ring.writes);
    }

    fn an_order_may_be_partial(out: &mut [bool]) = [true, false, true, true, false, false], {
        let (half, third, undefined) = (Fraction(2, 4), Fraction(1, 3), Fraction(1, out[0] as i32));
        out.copy_from_slice(&[third < half, third >= half, half <= Fraction(1, 2), &half > &third, half < undefined, half >= undefined]);
    }

    fn conversions_go_both_ways(out: &mut [i32]) = [3, 4, 2, 5, 7, 6], {
        let (three, four): (Fraction, _) = (3.into(), Fraction::from(4));
        (out[0], out[1]) = (three.into(), i32::from(four));
        out[2] = larger(Fraction(5, 2), || 2).into();
        out[3] = larger(Fraction(5, 2), || Fraction(5, 1)).0;
        (out[4], out[5]) = (larger(1, || 7u8), larger(6, || four));
    }
}

#[kernel(block = 2)]
fn in_one_ring(step: i32, rings: &mut [Ring<u32>], out: &mut [u32]) {
    let t = thread::idx().x;
    if t == 0 {
        rings[0][0] = 1;
    } else {
        out[0] = rings[0][step];
    }
}

#[test]
fn the_simulator_sees_which_element_an_index_gives() -> Result<()> {
    let sim = Device::simulator();
    let (mut rings, mut out) = (sim.zeros(1)?, sim.zeros(1)?);
    in_one_ring(1, &mut rings, &mut out).grid(1).run(&sim)?;
    assert_fails(in_one_ring(3, &mut rings, &mut out).grid(1).run(&sim), &["data race", "rings[0].items[0]"]);
    Ok(())
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, DeviceCopy)]
#[repr(C)]
struct Plain(u32);

impl Index<usize> for Plain {
    type Output = u32;

    fn index(&self, _: usize) -> &u32 {
        &self.0
    }
}

#[device]
impl Index<u32> for Plain {
    type Output = u32;

    fn index(&self, _: u32) -> &u32 {
        block::sync();
        &self.0
    }
}

/// This is no device code, although it calls some.
impl From<u32> for Fraction {
    fn from(whole: u32) -> Self {
        Self::from(whole as i32 + 1)
    }
}

impl Ring<u8> {
    fn default() -> Self {
        Self { writes: 5, ..Default::default() }
    }
}

#[device]
fn by_default<T: Default>() -> T {
    T::default()
}

fails! {
    an_ordinary_index_is_refused: "no `#[device] impl Index`", |x| Plain(x)[0usize];
    an_index_with_an_effect_is_refused: "only finds an element", |x| Plain(x)[x];
    a_derived_default_is_refused: "no `#[device] impl Default`", |_x| by_default::<Plain>();
    an_inherent_default_is_refused: "not a #[device] function", |_x| Ring::<u8>::default();
    a_derived_order_is_refused: "has no order", |x| Plain(x) < Plain(2);
    an_ordinary_conversion_is_refused: "`#[device] impl From`", |x| Fraction(1, 1) == x.into();
}
