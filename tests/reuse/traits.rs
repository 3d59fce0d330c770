//! `#[device] trait`, and operators as bounds.

use std::ops::{Add, AddAssign, Mul, Neg};
use warpsmith::{Result, prelude::*};

#[device]
trait Monoid: DeviceCopy {
    const IDENTITY: Self;

    fn combine(self, other: Self) -> Self;

    fn twice(self) -> Self {
        self.combine(self)
    }

    fn of_all(values: &[Self]) -> Self {
        values.iter().copied().fold(Self::IDENTITY, Self::combine)
    }
}

#[device]
impl Monoid for u32 {
    const IDENTITY: Self = 0;

    fn combine(self, other: Self) -> Self {
        self + other
    }
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Largest(i32);

#[device]
impl Monoid for Largest {
    const IDENTITY: Self = Self(i32::MIN);

    fn combine(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    fn twice(self) -> Self {
        Self(-self.0)
    }
}

#[device]
impl<M: Monoid, const N: usize> Monoid for [M; N] {
    const IDENTITY: Self = [M::IDENTITY; N];

    fn combine(self, other: Self) -> Self {
        std::array::from_fn(|i| self[i].combine(other[i]))
    }
}

#[kernel(block = 1)]
fn total_twice<M: Monoid>(x: &[M], out: &mut [M]) {
    out[0] = M::of_all(x).twice();
}

fn twice_the_total<M: Monoid>(dev: &Device, values: &[M]) -> Result<M> {
    let mut out = dev.zeros(1)?;
    total_twice(&dev.upload(values)?, &mut out).grid(1).run(dev)?;
    Ok(out.to_vec()?[0])
}

testkit::on_each_back_end! {
    fn each_type_runs_its_own_impl_or_the_default(dev: &Device) -> Result<()> {
        assert_eq!(twice_the_total(dev, &[1u32, 20, 300])?, 642);
        assert_eq!(twice_the_total(dev, &[Largest(3), Largest(9), Largest(-4)])?, Largest(-9));
        assert_eq!(twice_the_total(dev, &[[1u32, 2], [10, 20]])?, [22, 44]);
        Ok(())
    }
}

#[test]
fn the_host_calls_a_traits_method_with_value() {
    assert_eq!(5u32.twice().value(), 10);
    assert_eq!(u32::of_all(&[1, 2, 3]).value(), 6);
}

#[device]
trait Powers: Monoid {
    fn power<const N: u32>(self) -> Self {
        (0..N).fold(Self::IDENTITY, |total, _| total.combine(self))
    }

    fn scratch_len(#[specialize] len: usize) -> usize {
        local::array::<Self>(len).len()
    }
}

#[device]
impl<M: Monoid> Powers for M {}

/// A block of weights that share one scale. Its methods are named like those of numbers and of slices.
#[device]
trait Quant: DeviceCopy {
    type Weight: Float;

    fn from_f32(values: &[f32]) -> Self;
    fn len(&self) -> usize;
    fn get(&self, index: usize) -> Self::Weight;
    fn to_f32(&self, out: &mut [f32]);

    fn fold<T>(&self, first: T, mut step: impl FnMut(T, Self::Weight) -> T) -> T {
        let mut total = first;
        for i in 0..self.len() {
            total = step(total, self.get(i));
        }
        total
    }
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Halves {
    scale: f16,
    steps: [i8; 2],
}

#[device]
impl Quant for Halves {
    type Weight = f16;

    fn from_f32(values: &[f32]) -> Self {
        Self { scale: f16::from_f32(0.5), steps: [(values[0] * 2.0) as i8, (values[1] * 2.0) as i8] }
    }

    fn len(&self) -> usize {
        self.steps.len()
    }

    fn get(&self, index: usize) -> Self::Weight {
        self.scale * f16::from_f32(self.steps[index] as f32)
    }

    fn to_f32(&self, out: &mut [f32]) {
        for i in 0..out.len() {
            out[i] = self.get(i).to_f32();
        }
    }
}

#[device]
fn round_trip<Q: Quant>(values: &mut [f32]) -> f32 {
    let block = Q::from_f32(values);
    block.to_f32(values);
    let sum = block.fold(Q::Weight::from_f32(100.0), |sum, weight| sum + weight);
    sum.to_f32() + values.len() as f32 + values.get(0).map_or(0.0, |first| *first)
}

#[device]
trait Scales<By = f32> {
    fn scaled(&mut self, by: By);
}

#[device]
impl Scales for f32 {
    fn scaled(&mut self, by: f32) {
        *self = Self::max(*self * by, 0.0);
    }
}

#[device]
impl Scales<u8> for f32 {
    fn scaled(&mut self, by: u8) {
        *self *= (1 << by) as f32;
    }
}

#[device]
fn tripled(value: impl Monoid) -> usize {
    let _ = value.power::<3>();
    size_of::<u32>()
}

gives! {
    fn supertraits_blanket_impls_and_generic_methods(out: &mut [u32]) = [35, 7, 6, 4, 12], {
        let seven = 7u32;
        out[0] = seven.power::<5>();
        out[1] = Largest(7).power::<2>().0 as u32;
        out[2] = <u32 as Powers>::scratch_len(6) as u32;
        out[3] = tripled(Largest(1)) as u32;
        out[4] = Monoid::combine(seven, 1).combine(out[3]);
    }

    fn methods_may_have_the_names_of_built_ins(out: &mut [f32]) = [1.5, -2.0, 103.0], {
        out[..2].copy_from_slice(&[1.6, -2.2]);
        out[2] = round_trip::<Halves>(&mut out[..2]);
    }

    fn a_traits_type_parameter_chooses_the_impl(out: &mut [f32]) = [6.0, 24.0], {
        out.fill(3.0);
        out[0].scaled(2.0f32);
        out[1].scaled(3u8);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Dual(f32, f32);

#[device]
impl Add for Dual {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

#[device]
impl AddAssign for Dual {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[device]
impl Mul for Dual {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0, self.0 * other.1 + self.1 * other.0)
    }
}

#[device]
impl Neg for Dual {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

trait Ring: DeviceCopy + Add<Output = Self> + AddAssign + Neg<Output = Self> {}

impl<T: DeviceCopy + Add<Output = T> + AddAssign + Neg<Output = T>> Ring for T {}

#[device]
fn square<M: Mul<Output = M> + Copy>(x: M) -> M {
    x * x
}

#[kernel(block = 1)]
fn polynomial<R: Ring + Mul<Output = R>>(x: &mut [R]) {
    x[1] = -square(x[0]);
    x[1] += x[0] + x[0];
}

testkit::on_each_back_end! {
    fn operator_bounds_take_numbers_and_structs(dev: &Device) -> Result<()> {
        let (mut numbers, mut duals) = (dev.upload(&[5, 0])?, dev.upload(&[Dual(5.0, 1.0); 2])?);
        polynomial(&mut numbers).grid(1).run(dev)?;
        polynomial(&mut duals).grid(1).run(dev)?;
        assert_eq!((numbers.to_vec()?[1], duals.to_vec()?[1]), (-15, Dual(-15.0, -8.0)));
        Ok(())
    }
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Forwards(f32);

/// This is no device code, although it calls some.
impl Mul for Forwards {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self((Dual(self.0, 0.0) * Dual(other.0, 0.0)).0 + 1.0)
    }
}

#[device]
trait Countdown {
    fn down(self) -> u32;

    fn again(self) -> u32 {
        self.down()
    }
}

#[device]
impl Countdown for u32 {
    fn down(self) -> u32 {
        if self == 0 { 0 } else { (self - 1).again() }
    }
}

fails! {
    an_operator_without_the_attribute_is_refused: "put #[device] on the operator's `impl`", |x| square(Forwards(x as f32));
    recursion_through_a_trait_is_refused: "`down` calls `again` calls `down`", |x| x.down();
}

#[device]
struct Error(u32);

#[device]
trait Narrow: Sized {
    type Error;

    fn narrow_from(wide: u32) -> std::result::Result<Option<Self>, Error>;
}

#[device]
impl Narrow for u8 {
    type Error = Error;

    fn narrow_from(wide: u32) -> std::result::Result<Option<Self>, Error> {
        if wide < 256 { Ok(Some(wide as u8)) } else { Err(Error(wide)) }
    }
}

gives! {
    fn a_type_after_self_may_have_the_name_of_an_associated_one(out: &mut [u32]) = [7, 1300], {
        for i in 0..2 {
            out[i] = match u8::narrow_from([7, 300][i]) {
                Ok(narrow) => narrow.unwrap() as u32,
                Err(Error(wide)) => 1000 + wide,
            };
        }
    }
}

#[device]
trait Scale<By> {
    fn scale(&self, by: By) -> u32;
}

#[device]
impl Scale<NdView<'_, u32, 1>> for u32 {
    fn scale(&self, by: NdView<'_, u32, 1>) -> u32 {
        self * by[1]
    }
}

gives! {
    fn an_impl_may_elide_a_lifetime_of_its_trait(out: &mut [u32]) = [21], {
        out[0] = 3u32.scale([5u32, 7].view([2]));
    }
}
