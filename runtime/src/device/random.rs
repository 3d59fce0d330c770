//! Random numbers that are the same on the host, on the simulator and on a GPU. This module is not in the prelude.

use super::math;
use crate::Float;
use warpsmith_macros::{DeviceCopy, device};

const ROUNDS: u32 = 10;
const MULTIPLIERS: (u32, u32) = (0xd251_1f53, 0xcd9e_8d57);
/// What each round adds to the two halves of the key.
const KEY_STEPS: (u32, u32) = (0x9e37_79b9, 0xbb67_ae85);

/// The generator Philox4x32-10, of Salmon, Moraes, Dror and Shaw. It is not for secrets.
///
/// It enciphers a counter, which gives four `u32`s at a time. So making a generator costs nothing, and each thread can
/// have a stream of its own. A copy repeats the original's numbers, and a buffer can keep generators between launches.
///
/// ```
/// use warpsmith::{prelude::*, random::Philox};
///
/// #[kernel(block = 32)]
/// fn noise(seed: u64, out: &mut [f32]) {
///     let i = thread::global_idx().x;
///     out[i] = Philox::new(seed, i as u64).uniform();
/// }
///
/// let dev = Device::auto()?;
/// let mut out = dev.zeros(32)?;
/// noise(7, &mut out).grid(1).run(&dev)?;
/// assert_eq!(out.to_vec()?[5], Philox::new(7, 5).value().uniform::<f32>().value());
/// # Ok::<(), warpsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceCopy)]
#[repr(C)]
pub struct Philox {
    seed: u64,
    stream: u64,
    /// The lower half of the next counter to encipher.
    counter: u64,
    /// The numbers that wait their turn. They move up, since an index that varies would take them out of registers.
    first: u32,
    second: u32,
    third: u32,
    /// How many numbers wait.
    waiting: u32,
}

#[device]
impl Philox {
    /// The generator whose key is `seed`, and whose counter has `stream` as its upper half and 0 as its lower half.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { seed, stream, counter: 0, first: 0, second: 0, third: 0, waiting: 0 }
    }

    /// Sets the counter's lower half, so that the stream goes on as after `4 * counter` calls of `next_u32`.
    ///
    /// That half wraps, and never runs into another stream.
    pub fn seek(&mut self, counter: u64) {
        *self = Self { counter, ..Self::new(self.seed, self.stream) };
    }

    /// The next 32 bits of the stream.
    pub fn next_u32(&mut self) -> u32 {
        let next;
        if self.waiting == 0 {
            (next, self.first, self.second, self.third) = enciphered(self.seed, self.counter, self.stream);
            self.counter = self.counter.wrapping_add(1);
            self.waiting = 3;
        } else {
            (next, self.first, self.second) = (self.first, self.second, self.third);
            self.waiting -= 1;
        }
        next
    }

    /// The next two `u32`s, of which the first is the lower half.
    pub fn next_u64(&mut self) -> u64 {
        let low = self.next_u32();
        u64::from(low) | u64::from(self.next_u32()) << 32
    }

    /// A multiple of `T::EPSILON / 2` in `[0, 1)`, from the highest bits of a `u64` for `f64`, and else of a `u32`.
    pub fn uniform<T: Float>(&mut self) -> T {
        if size_of::<T>() == 8 {
            return T::from_f64((self.next_u64() >> 11) as f64 * (f64::EPSILON / 2.0));
        }
        let step = T::EPSILON.to_f32() / 2.0;
        let digits = (step.recip() as u32).trailing_zeros();
        T::from_f32((self.next_u32() >> (32 - digits)) as f32 * step)
    }

    /// A normal deviate with the mean 0 and the variance 1. The 16-bit types round that of `f32`.
    ///
    /// It takes one [`uniform`](Self::uniform) through [`math::erfinv`], so its last bits may differ between back ends.
    /// Its magnitude is at most 5.42 for `f32`, and 8.3 for `f64`.
    pub fn normal<T: Float>(&mut self) -> T {
        if size_of::<T>() == 8 {
            T::from_f64(normal_quantile(self.uniform::<f64>()))
        } else {
            T::from_f32(normal_quantile(self.uniform::<f32>()))
        }
    }
}

/// The quantile at the middle of the step that starts at `uniform`. The middles are symmetric, and exclude 0 and 1.
#[device]
fn normal_quantile<T: Float>(uniform: T) -> T {
    T::SQRT_2 * math::erfinv(uniform + uniform - T::ONE + T::EPSILON / T::from_f32(2.0))
}

#[device]
fn enciphered(seed: u64, counter: u64, stream: u64) -> (u32, u32, u32, u32) {
    let mut key = (seed as u32, (seed >> 32) as u32);
    let mut words = (counter as u32, (counter >> 32) as u32, stream as u32, (stream >> 32) as u32);
    #[unroll]
    for _ in 0..ROUNDS {
        let (low0, high0) = math::mul_wide(MULTIPLIERS.0, words.0);
        let (low2, high2) = math::mul_wide(MULTIPLIERS.1, words.2);
        words = (high2 ^ words.1 ^ key.0, low2, high0 ^ words.3 ^ key.1, low0);
        key = (key.0.wrapping_add(KEY_STEPS.0), key.1.wrapping_add(KEY_STEPS.1));
    }
    words
}
