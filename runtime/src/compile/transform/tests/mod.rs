//! A wrong proof corrupts memory in silence, so the prover and the transforms are tested against an interpreter, on
//! random kernels.

mod builder;
mod comparison;
mod division;
mod faults;
mod generator;
mod idioms;
mod interpreter;
mod launches;
mod memory;
mod merging;
mod near_misses;
mod patterns;
mod ranges;
mod scale;
mod soundness;

/// `WARPSMITH_TEST_KERNELS` asks for a longer search.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("WARPSMITH_TEST_KERNELS").map_or(100, |count| count.parse().expect("a number of kernels"))
}

/// A seeded generator, so that a seed always gives the same case.
struct Random(fastrand::Rng);

impl Random {
    fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    fn word(&mut self) -> u64 {
        self.0.u64(..)
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0.usize(..limit)
    }

    fn one_in(&mut self, cases: usize) -> bool {
        self.below(cases) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
