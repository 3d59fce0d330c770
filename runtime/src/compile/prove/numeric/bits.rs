//! Counts and reversals of bits, on ranges.

use super::Range;
use crate::compile::ir::BitOp;

impl Range {
    /// The results of `op` on this range's values, whose unsigned type has the range `word`.
    pub fn bits(self, op: BitOp, word: Self) -> Self {
        let length = |value: i128| i128::from(128 - value.leading_zeros());
        let (width, a) = (length(word.high), self.meet(word));
        let least_unused = width - length(a.high);
        match (op, a.single()) {
            _ if a.is_empty() => Self::EMPTY,
            (BitOp::LeadingZeros, _) => Self::between(least_unused, width - length(a.low)),
            (BitOp::CountOnes, Some(value)) => Self::only(value.count_ones().into()),
            (BitOp::CountOnes, None) => Self::between(a.low.min(1), length(a.high)),
            (BitOp::Reverse, Some(value)) => Self::only(((value as u64).reverse_bits() >> (64 - width)).into()),
            (BitOp::Reverse, None) => Self::aligned(a.low.min(1), word.high, 0, 1 << least_unused),
        }
    }
}
