//! The range of a value, from the ranges of its operands.

use super::knowledge::{Knowledge, Known};
use super::polynomial::Polynomial;
use super::values::{ChoiceArm, Definition, ValueId};
use crate::compile::ir::BinaryOp::{self, *};
use crate::compile::prove::numeric::{Op, Range, Reg};

/// How much of a question's depth a `Choice` uses up. It is costly, since each arm is derived under its own conditions.
pub(super) const CHOICE_DEPTH: u32 = 3;

impl Knowledge {
    pub(super) fn derive(&mut self, value: ValueId, depth: u32) -> Known {
        let node = &self.values[value];
        let (kind, is_atom, bounds, set) =
            (node.kind.clone(), node.is_atom, self.code.bounds(node.ty), self.code.number(1));
        let (unwrapped, may_wrap, operands_exact) = match kind {
            Definition::Constant(constant) => (self.code.number(constant), false, set),
            Definition::Leaf(range) => (range, false, set),
            Definition::Cast(operand) => {
                let known = self.refresh(operand, depth);
                let fits = Range::of(self.values[operand].ty).is_within(Range::of(self.values[value].ty));
                (known.range, !fits, known.exact)
            }
            Definition::Bits(op, operand) => {
                let (range, word) = (self.refresh(operand, depth).range, self.code.bounds(self.values[operand].ty));
                (self.code.step(Op::Bits(op), range, word), false, set)
            }
            Definition::Binary { op, left: a, right: b } if op.is_comparison() => {
                (self.compare(op, a, b, depth), false, set)
            }
            Definition::Binary { op: op @ (Add | Sub | Mul), left: a, right: b } => {
                let (range, exact) = self.unwrapped(op, a, b, depth);
                (range, true, exact)
            }
            Definition::Binary { op, left: a, right: b } => {
                let (left, mut right) = (self.refresh(a, depth).range, self.refresh(b, depth).range);
                if matches!(op, Shl | Shr) {
                    let distances = self.code.constant(Range::between(0, (self.values[a].ty.bits() - 1).into()));
                    right = self.code.step(Op::Wrap, right, distances);
                }
                (self.code.binary(op, left, right), op == Shl || self.values[a].ty.is_signed(), set)
            }
            Definition::Choice { range, .. } if depth < CHOICE_DEPTH => (range, false, set),
            Definition::Choice { arms, range } => {
                let inner = depth - CHOICE_DEPTH + 1;
                let joined = self.join_arms(&arms, inner, |this, arm| this.refresh(arm, inner).range);
                (self.code.step(Op::Meet, joined, range), false, set)
            }
            Definition::Likely { when, value, otherwise } => {
                let [when, likely, otherwise] = [when, value, otherwise].map(|part| self.refresh(part, depth));
                let [first, second] = [(1, likely), (0, otherwise)].map(|(truth, known)| {
                    let truth = self.code.number(truth);
                    let reach = self.code.step(Op::Meet, when.range, truth);
                    self.code.step(Op::When, reach, known.range)
                });
                (self.code.step(Op::Join, first, second), false, self.code.both(when.range, likely.exact))
            }
        };
        let mut range = if may_wrap { self.code.step(Op::Wrap, unwrapped, bounds) } else { unwrapped };
        let mut exact = set;
        if is_atom {
            range = self.tighten(range, &Polynomial::of(value), &[], set);
        } else {
            let fits = if may_wrap { self.code.step(Op::Within, unwrapped, bounds) } else { set };
            exact = self.code.both(operands_exact, fits);
        }
        Known { range, unwrapped, exact }
    }

    /// The range of a sum, difference or product before it wraps, and the flag that both operands equal their
    /// polynomials.
    pub(super) fn unwrapped(&mut self, op: BinaryOp, a: ValueId, b: ValueId, depth: u32) -> (Reg, Reg) {
        let (left, right) = (self.refresh(a, depth), self.refresh(b, depth));
        let range = self.code.binary(op, left.range, right.range);
        let exact = self.code.both(left.exact, right.exact);
        let parts = [a, b].map(|part| self.values[part].polynomial.clone());
        let whole = match op {
            Mul => parts[0].times(&parts[1]),
            _ => parts[0].combine(1, &parts[1], if op == Add { 1 } else { -1 }),
        };
        let Some(whole) = whole else { return (range, exact) };
        let shrank = |term| {
            whole.coefficient(term).abs() < parts[0].coefficient(term).abs().max(parts[1].coefficient(term).abs())
        };
        let cancels = op != Mul && self.values.varying(&parts[0]).any(|term| parts[1].has(term) && shrank(term));
        let range = if cancels {
            let estimate = self.estimate(&whole);
            self.meet_given(range, exact, estimate)
        } else {
            self.tighten(range, &whole, &parts, exact)
        };
        (range, exact)
    }

    fn compare(&mut self, test: BinaryOp, a: ValueId, b: ValueId, depth: u32) -> Reg {
        let (left, right) = if self.values[a].leaves == 0 || self.values[b].leaves == 0 {
            (self.refresh(a, depth).range, self.refresh(b, depth).range)
        } else {
            (self.unwrapped(Sub, a, b, depth).0, self.code.number(0))
        };
        self.code.binary(test, left, right)
    }

    /// Joins what `range_of` gives for the value of each arm, under that arm's conditions.
    pub(super) fn join_arms(
        &mut self,
        arms: &[ChoiceArm],
        depth: u32,
        mut range_of: impl FnMut(&mut Self, ValueId) -> Reg,
    ) -> Reg {
        let mut joined = self.code.constant(Range::EMPTY);
        for arm in arms {
            let mark = self.mark();
            self.reach = self.code.number(1);
            arm.conditions.iter().for_each(|condition| self.suppose(*condition, true, depth));
            let range = range_of(self, arm.value);
            let taken = self.code.step(Op::When, self.reach, range);
            joined = self.code.step(Op::Join, joined, taken);
            self.restore(mark);
        }
        joined
    }
}
