//! A wrong proof corrupts memory in silence, so the prover and the transforms are tested against an interpreter, on
//! random kernels.

mod builder;
mod faults;
mod generator;
mod idioms;
mod interpreter;
mod memory;
mod ranges;
mod scale;
mod soundness;

/// SplitMix64, so that a seed always gives the same case.
struct Random(u64);

impl Random {
    fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, limit: usize) -> usize {
        self.word() as usize % limit
    }

    fn one_in(&mut self, cases: usize) -> bool {
        self.below(cases) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
