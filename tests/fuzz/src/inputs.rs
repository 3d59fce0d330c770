//! What programs are given.

use crate::compare::GROUP;
use crate::random::Random;
use warpsmith::DeviceCopy;

/// The most different inputs in one run; threads share them. If each had its own, some thread would fault in most runs.
const MOST_INPUTS: usize = 3;

macro_rules! scalars {
    ($($name:ident: $ty:ty),*) => {
        #[repr(C)]
        #[derive(Clone, Copy, Debug, DeviceCopy)]
        pub struct Scalars {
            $(pub $name: $ty,)*
            pub of_f32: f32,
            pub of_f64: f64,
            pub of_bool: bool,
        }

        impl Scalars {
            fn new(random: &mut Random) -> Self {
                Self {
                    $($name: random.integer(<$ty>::MIN as i128, <$ty>::MAX as i128) as $ty,)*
                    of_f32: random.float() as f32,
                    of_f64: random.float(),
                    of_bool: random.one_in(2),
                }
            }
        }
    };
}

scalars! {
    of_u8: u8, of_u16: u16, of_u32: u32, of_u64: u64, of_usize: usize,
    of_i8: i8, of_i16: i16, of_i32: i32, of_i64: i64, of_isize: isize
}

#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Input {
    /// The seed of the program to run.
    pub seed: u64,
    /// Random bits, which all threads take from the first input.
    pub dice: u64,
    pub a: Scalars,
    pub b: Scalars,
}

#[derive(Debug)]
pub(crate) struct Arguments {
    pub inputs: Vec<Input>,
    pub n: usize,
    pub k: i32,
    /// The slice that programs change, with an equal part for each thread.
    pub data: Vec<i32>,
}

impl Arguments {
    pub fn new(seed: u64, threads: usize, random: &mut Random) -> Self {
        // All programs of a group get the same `n`, `k` and length. The prover reads those, so other values could need
        // another variant of the kernel, and another compilation.
        let mut shared = Random::new(!(seed / GROUP));
        let (Scalars { of_usize: n, of_i32: k, .. }, len) = (Scalars::new(&mut shared), 2 + shared.below(5));
        let input = |_| Input { seed, dice: random.word(), a: Scalars::new(random), b: Scalars::new(random) };
        let inputs = (0..threads.min(MOST_INPUTS)).map(input).collect();
        Self { inputs, n, k, data: (0..threads * len).map(|_| Scalars::new(random).of_i32).collect() }
    }
}
