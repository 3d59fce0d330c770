//! `DeviceCopy` structs and enums, their methods and their operators.

use std::ops::{Add, AddAssign, Mul, Neg};
use warpsmith::{Result, prelude::*};

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
}

#[device]
impl Point {
    const UP: Self = Self { x: 0.0, y: 1.0 };

    fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// This method is named like a built-in one, which must not be chosen in its place.
    fn abs(&self) -> f32 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    fn turn(&mut self) {
        *self = Self { x: -self.y, y: self.x };
    }

    fn scaled<const BY: u8>(mut self) -> Self {
        self.x *= BY as f32;
        self
    }

    fn larger(&mut self) -> &mut f32 {
        if self.x > self.y { &mut self.x } else { &mut self.y }
    }
}

#[device]
impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

#[device]
impl Add<&Point> for &Point {
    type Output = f32;

    fn add(self, other: &Point) -> f32 {
        self.x * other.x + self.y * other.y
    }
}

#[device]
impl Mul<Point> for f32 {
    type Output = Point;

    fn mul(self, point: Point) -> Point {
        Point { x: self * point.x, y: self * point.y }
    }
}

#[device]
impl AddAssign for Point {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[device]
impl Neg for Point {
    type Output = Self;

    fn neg(self) -> Self {
        -1.0 * self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Complex<T>(T, T);

#[device]
impl<T: Float> Mul for Complex<T> {
    type Output = Self;

    fn mul(self, Complex(c, d): Self) -> Self {
        Self(self.0 * c - self.1 * d, self.0 * d + self.1 * c)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(i8)]
enum Charge {
    Negative = -1,
    Neutral,
    Positive,
}

#[device]
impl Charge {
    fn flipped(self) -> Self {
        match self {
            Self::Negative => Self::Positive,
            Self::Positive => Self::Negative,
            neutral => neutral,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C, align(16))]
struct Particle {
    alive: bool,
    at: Point,
    charge: Charge,
    history: [u16; 3],
    mass: f64,
}

/// Two of these are equal if they differ only by whole turns.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Angle {
    degrees: u32,
}

#[device]
impl PartialEq for Angle {
    fn eq(&self, other: &Self) -> bool {
        self.degrees % 360 == other.degrees % 360
    }
}

gives! {
    fn methods_take_self_in_every_way(out: &mut [Point]) = [Point { x: -4.0, y: 3.0 }, Point { x: 9.0, y: 5.0 }, Point { x: 3.0, y: 14.0 }], {
        let mut point = Point::new(3.0, 4.0);
        out[0] = point;
        out[0].turn();
        out[1] = Point { y: Point::abs(&out[0]), ..point.scaled::<3>() };
        *point.larger() += 2.0 * point.abs();
        out[2] = point;
    }

    fn operators_use_their_impls(out: &mut [Point]) = [Point { x: 2.0, y: 5.0 }, Point { x: -2.0, y: -5.0 }, Point { x: 5.0, y: 1.0 }], {
        let point = Point { x: 1.0, y: 2.0 };
        out[0] = 2.0 * point + Point::UP;
        out[1] += -out[0];
        out[2].x = &point + &point;
        out[2].y = (point != Point::UP && out[1] == -out[0]) as u8 as f32;
    }

    fn a_generic_struct_has_operators(out: &mut [Complex<f64>]) = [Complex(-5.0, 10.0), Complex(-1.0, 0.0)], {
        out[0] = Complex(1.0, 2.0) * Complex(3.0, 4.0);
        let Complex(real, imaginary) = Complex(0.0f32, 1.0) * Complex(0.0, 1.0);
        out[1] = Complex(real.into(), f64::from(imaginary));
    }

    fn a_device_impl_of_equality_is_used(out: &mut [bool]) = [true, false], {
        out[0] = Angle { degrees: 10 } == Angle { degrees: 370 };
        out[1] = Angle { degrees: 0 } != Angle { degrees: 720 };
    }
}

#[kernel(block = 2)]
fn step(model: Particle, weights: [f32; 2], particles: &mut [Particle]) {
    let mut staged = shared::array::<Particle>(2);
    let t = thread::idx().x;
    staged[t] = particles[t];
    staged[t].history[t] += model.history[2];
    block::sync();
    let Particle { at: Point { x, .. }, charge, .. } = staged[1 - t];
    particles[t] = Particle { alive: charge == Charge::Positive, charge: charge.flipped(), ..staged[1 - t] };
    particles[t].mass = model.mass * f64::from(x * weights[t]) + charge as i8 as f64;
}

testkit::on_each_back_end! {
    fn padded_structs_travel_as_parameters_and_elements(dev: &Device) -> Result<()> {
        let particle = |x, charge| Particle { alive: false, at: Point { x, y: 0.5 }, charge, history: [1, 2, 3], mass: 10.0 };
        let (a, b) = (particle(1.0, Charge::Negative), particle(2.0, Charge::Positive));
        let mut particles = dev.upload(&[a, b])?;
        step(particle(0.0, Charge::Neutral), [3.0, 5.0], &mut particles).grid(1).run(dev)?;
        let first = Particle { alive: true, charge: Charge::Negative, history: [1, 5, 3], mass: 61.0, ..b };
        assert_eq!(particles.to_vec()?, [first, Particle { charge: Charge::Positive, history: [4, 2, 3], mass: 49.0, ..a }]);
        Ok(())
    }
}

#[test]
fn the_generated_c_asserts_a_layout() -> Result<()> {
    let mut particles = Device::simulator().zeros::<Particle>(2)?;
    let source = step(particles.to_vec()?[0], [0.0; 2], &mut particles).grid(1).cuda_source()?;
    assert!(source.contains("static_assert(sizeof(Particle) == 32"), "{source}");
    Ok(())
}

#[test]
fn the_host_can_use_methods_and_operators() {
    assert_eq!((Point::new(3.0, 0.0).value() + 4.0 * Point::UP).abs().value(), 5.0);
}
