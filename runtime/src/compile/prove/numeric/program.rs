//! The instructions that a launch runs to learn which claims hold.

use super::Range;
use crate::compile::ir::{BinaryOp, BitOp, Scalar};

/// A register, which holds a [`Range`]. A register that serves as a *flag* is set if its range excludes 0. One that
/// serves as a *reach* is empty if no thread gets to its point of the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg(pub(super) u32);

/// One claim in a program: that a range lies within its bounds, or that a loop is short. A proof is a set of claim ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClaimId(pub usize);

#[derive(Debug, Default)]
pub struct Program {
    /// The range with which each register starts. A constant register keeps that range.
    pub(super) registers: Vec<Range>,
    pub(super) inputs: Vec<(LaunchNumber, Reg)>,
    pub(super) body: Vec<Instruction>,
    pub(super) claims: usize,
}

/// A number that a launch gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaunchNumber {
    GridDim(usize),
    BlockIdx(usize),
    Parameter { index: usize, offset: usize, ty: Scalar },
}

#[derive(Debug)]
pub(super) enum Instruction {
    Step {
        op: Op,
        out: Reg,
        a: Reg,
        b: Reg,
    },
    /// The claim fails if some thread gets here and `value` may leave `bounds`.
    Claim {
        claim: ClaimId,
        reach: Reg,
        value: Reg,
        bounds: Reg,
    },
    Repeat(Box<Repeat>),
}

/// What a step makes of its operands `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Binary(BinaryOp),
    /// The part of `a` for which this comparison with some value of `b` holds.
    Satisfying(BinaryOp),
    /// This operation on the bits of `a`, whose type has the range `b`.
    Bits(BitOp),
    /// `a`, wrapped into `b`.
    Wrap,
    /// `a` divided by `b`, where the division is known to leave no remainder.
    Unscale,
    Meet,
    Join,
    /// A flag: whether `a` lies within `b`.
    Within,
    /// `b`, or the empty range if the reach `a` is empty.
    When,
    /// `b` if the flag `a` is set, and otherwise all integers.
    Given,
}

impl Op {
    #[inline]
    pub(super) fn evaluate(self, a: Range, b: Range) -> Range {
        match self {
            Self::Binary(op) => a.binary(op, b),
            Self::Satisfying(test) => a.satisfying(test, b),
            Self::Bits(op) => a.bits(op, b),
            Self::Wrap => a.wrap(b),
            Self::Unscale => a.unscaled(b),
            Self::Meet => a.meet(b),
            Self::Join => a.join(b),
            Self::Within if a.is_within(b) => Range::TRUE,
            Self::Within => Range::EITHER,
            Self::When if a.is_empty() => Range::EMPTY,
            Self::Given if !a.is_within(Range::TRUE) => Range::ANY,
            Self::When | Self::Given => b,
        }
    }
}

/// A loop of the kernel.
#[derive(Debug)]
pub struct Repeat {
    /// The rounds, counted from 0, that one pass over the body stands for.
    pub round: Reg,
    /// In a counted loop, the number of the last round. In any other loop, the reach of the path back to the loop's
    /// start.
    pub end: Reg,
    pub is_counted: bool,
    /// Whether a shift's distance depends on the counter. Each round then gets its own pass, for tighter ranges.
    pub shifts_by_counter: bool,
    pub carried: Vec<Carried>,
    /// The claim that the loop ends soon.
    pub short: ClaimId,
    /// The registers of the body whose ranges are needed after the loop.
    pub(super) exports: Vec<Export>,
    pub(super) body: Vec<Instruction>,
}

/// A register of a loop's body, and the register outside the loop that gets its join over all rounds.
#[derive(Debug)]
pub(super) struct Export {
    pub inner: Reg,
    pub outer: Reg,
}

/// A variable whose value passes from one round of a loop to the next. The registers hold its ranges.
#[derive(Clone, Copy, Debug)]
pub struct Carried {
    /// At the start of a round.
    pub head: Reg,
    /// Before the loop.
    pub entry: Reg,
    /// At the end of a round.
    pub back: Reg,
    /// `back - head`, within one round.
    pub change: Reg,
    /// The range of the variable's type.
    pub bounds: Reg,
    /// A guess at the values at which the loop's conditions stop or reset the variable. It is empty if there is none.
    pub stops: Reg,
    pub trend: Trend,
}

/// What the rounds of a loop seem to do to a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trend {
    /// The rounds multiply or divide the variable, so there are few of them, and each can get its own pass.
    Geometric,
    /// The rounds flip the variable or overwrite it, so a few passes find all its values.
    Settles,
    Drifts,
}

impl Program {
    pub fn reads(&self, parameter: usize) -> bool {
        self.inputs
            .iter()
            .any(|(input, _)| matches!(input, LaunchNumber::Parameter { index, .. } if *index == parameter))
    }

    pub fn claims(&self) -> usize {
        self.claims
    }
}
