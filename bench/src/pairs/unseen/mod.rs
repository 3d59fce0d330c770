//! A blind test of the compiler: pairs written from the manual alone, with no look at the CUDA C that it generates.

mod bilateral;
mod bloom;
mod bsr;
mod deposit;
mod edit_distance;
mod im2col;
mod jaccard;
mod moe_combine;
mod range_min;
mod skinning;

use super::harness::Pair;

pub const PAIRS: &[Pair] = &[
    bilateral::PAIR,
    bloom::PAIR,
    bsr::PAIR,
    deposit::PAIR,
    edit_distance::PAIR,
    im2col::PAIR,
    jaccard::PAIR,
    moe_combine::PAIR,
    range_min::PAIR,
    skinning::PAIR,
];
