//! What follows from a condition.

use super::knowledge::{Assumption, Derivation, Knowledge, WINDOW};
use super::values::{Condition, Definition, ValueId};
use crate::compile::ir::BinaryOp::{self, *};
use crate::compile::ir::Scalar;
use crate::compile::prove::numeric::{Op, Reg};

/// How many divisions deep a condition is followed.
const DIVIDENDS: u32 = 2;

impl Knowledge {
    pub(super) fn suppose(&mut self, condition: Condition, is_implied: bool, depth: u32) {
        if self.fuel == 0 || self.assumptions.iter().rev().take(WINDOW).any(|it| it.condition == condition) {
            return;
        }
        self.fuel -= 1;
        let (value, truth) = condition;
        let kind = self.values[value].kind.clone();
        let (before, wanted) = (self.refresh(value, depth).range, self.code.number(truth.into()));
        let after = self.code.step(Op::Meet, before, wanted);
        self.reach = self.code.step(Op::When, after, self.reach);
        match kind {
            Definition::Binary { op: Eq, left: flag, right: other } if self.values[flag].ty == Scalar::Bool => {
                self.push(condition, is_implied, 0);
                if let Some(constant) = self.values.as_constant(other) {
                    self.suppose((flag, truth == (constant != 0)), true, depth);
                }
            }
            Definition::Binary { op: test, left: a, right: b } if test.is_comparison() => {
                let test = if truth { test } else { test.opposite() };
                self.suppose_comparison(test, a, b, depth, |this| {
                    this.push(condition, is_implied, this.values[value].leaves)
                });
                [a, b].into_iter().for_each(|side| self.pass_to_dividends(side, condition, DIVIDENDS));
            }
            Definition::Choice { .. } => {
                self.push(condition, is_implied, 0);
                self.values.implied_by(condition).into_iter().for_each(|implied| self.suppose(implied, true, depth));
            }
            _ => self.push(condition, is_implied, self.values[value].leaves),
        }
        self.settle(value, wanted);
    }

    /// Whether one of the latest conditions on the way here says that `flag` is true, or that its opposite is false.
    pub fn is_assumed(&self, flag: ValueId) -> bool {
        self.assumptions.iter().rev().take(WINDOW).any(|it| match (it.condition, &self.values[flag].kind) {
            ((assumed, true), _) => assumed == flag,
            ((denied, false), Definition::Binary { op: test, left: a, right: b }) if test.is_comparison() => {
                self.values[denied].kind == Definition::Binary { op: test.opposite(), left: *a, right: *b }
            }
            _ => false,
        })
    }

    fn push(&mut self, condition: Condition, is_implied: bool, leaves: u64) {
        // After `i < j`, a later condition on `j` may also narrow `i`.
        let linked = self.assumptions.iter().rev().take(WINDOW).filter(|it| it.leaves & leaves != 0);
        let leaves = linked.fold(leaves, |all, it| all | self.values[it.condition.0].leaves);
        self.assumptions.push(Assumption { condition, is_implied, leaves });
    }

    /// Narrows `a` and `b`, given that their comparison `test` holds. `push` records the condition, and is called once
    /// the earlier ranges of both sides have been read.
    fn suppose_comparison(&mut self, test: BinaryOp, a: ValueId, b: ValueId, depth: u32, push: impl FnOnce(&mut Self)) {
        let (left, right) = (self.refresh(a, depth), self.refresh(b, depth));
        let (difference, valid) = self.unwrapped(Sub, a, b, depth);
        push(self);
        for (side, test, own, other) in [(a, test, left, right), (b, test.mirrored(), right, left)] {
            if self.values[side].leaves != 0 {
                let range = self.code.step(Op::Satisfying(test), own.range, other.range);
                self.settle(side, range);
            }
        }
        let zero = self.code.number(0);
        let difference = self.code.step(Op::Satisfying(test), difference, zero);
        self.add_relation(a, b, difference, valid);
    }

    /// Passes a condition on to the dividends in `value`: `i / w < h` or `i / w % h > 0` also narrows `i`.
    fn pass_to_dividends(&mut self, value: ValueId, condition: Condition, depth: u32) {
        if depth == 0 {
            return;
        }
        for dividend in self.add_divisions_in(value) {
            self.push(condition, true, self.values[dividend].leaves);
            self.refresh(dividend, 2);
            self.pass_to_dividends(dividend, condition, depth - 1);
        }
    }

    /// Gives `value` a range that takes all conditions so far into account.
    fn settle(&mut self, value: ValueId, range: Reg) {
        if self.values.as_constant(value).is_none() {
            let mut known = self.recall(value);
            let derived = self.entry(value).map_or(known.range, |entry| entry.derived);
            known.range = range;
            self.store(value, Derivation { known, derived, height: self.assumptions.len() });
        }
    }
}
