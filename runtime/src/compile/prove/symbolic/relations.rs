//! Bounds that ranges alone miss, because values are related: after `t >= offset`, `t - offset` is not negative.
//!
//! A polynomial is written as a multiple of a known relation plus a rest, or split into the cases of a `min` or `if`.

use super::derive::CHOICE_DEPTH;
use super::elimination::{Elimination, eliminations_of};
use super::knowledge::{Knowledge, Relation, WINDOW};
use super::polynomial::{Monomial, Polynomial, Term};
use super::values::{Definition, ValueId};
use crate::compile::ir::BinaryOp::*;
use crate::compile::prove::numeric::{Op, Range, Reg};

/// How many relations or splits one bound may chain.
const CHAIN: u32 = 2;
/// How many relations are tried on one polynomial.
const BREADTH: usize = 4;

impl Knowledge {
    pub(super) fn add_relation(&mut self, a: ValueId, b: ValueId, range: Reg, valid: Reg) {
        let polynomial = self.values[a].polynomial.minus(&self.values[b].polynomial);
        if let Some(polynomial) = polynomial.filter(|it| self.values.varying(it).next().is_some()) {
            self.relations.push(Relation { signature: self.values.signature(&polynomial), polynomial, range, valid });
        }
    }

    /// Adds a relation between each quotient or remainder in `value` and its dividend, and gives the dividends.
    pub(super) fn add_divisions_in(&mut self, value: ValueId) -> Vec<ValueId> {
        let polynomial = self.values[value].polynomial.clone();
        let relations = self.divisions_in(&polynomial, &Polynomial::of(value));
        self.relations.extend(relations);
        self.values.divisions(&polynomial).into_iter().map(|(dividend, _)| dividend).collect()
    }

    pub(super) fn meet_given(&mut self, range: Reg, flag: Reg, bound: Reg) -> Reg {
        let bound = self.code.step(Op::Given, flag, bound);
        self.code.step(Op::Meet, range, bound)
    }

    /// Narrows the `range` of a value that equals `whole` if `exact` is set. `range` was computed from the ranges of
    /// `parts`.
    pub(super) fn tighten(&mut self, range: Reg, whole: &Polynomial, parts: &[Polynomial], exact: Reg) -> Reg {
        self.bounds(whole, parts, &[], CHAIN).into_iter().fold(range, |range, (bound, valid)| {
            let valid = self.code.both(exact, valid);
            self.meet_given(range, valid, bound)
        })
    }

    pub(super) fn estimate(&mut self, polynomial: &Polynomial) -> Reg {
        self.estimate_without(polynomial, &[], CHAIN)
    }

    fn estimate_without(&mut self, polynomial: &Polynomial, used: &[&Polynomial], chain: u32) -> Reg {
        let sum = self.sum_of_terms(polynomial);
        let bounds = self.bounds(polynomial, &[], used, chain);
        bounds.into_iter().fold(sum, |sum, (bound, valid)| self.meet_given(sum, valid, bound))
    }

    pub(super) fn sum_of_terms(&mut self, polynomial: &Polynomial) -> Reg {
        polynomial.terms().fold(self.code.number(0), |sum, term| {
            let product = self.range_of(term);
            self.code.binary(Add, sum, product)
        })
    }

    fn range_of(&mut self, (monomial, coefficient): Term) -> Reg {
        monomial.factors().fold(self.code.number(coefficient.into()), |product, factor| {
            let known = if self.entry(factor).is_some() { self.recall(factor) } else { self.refresh(factor, 2) };
            self.code.binary(Mul, known.range, product)
        })
    }

    /// Ranges of `whole`, each with the flag under which it holds.
    fn bounds(
        &mut self,
        whole: &Polynomial,
        parts: &[Polynomial],
        used: &[&Polynomial],
        chain: u32,
    ) -> Vec<(Reg, Reg)> {
        let signature = self.values.signature(whole);
        if chain == 0 || self.fuel == 0 || signature == 0 {
            return Vec::new();
        }
        let is_sum = self.values.varying(whole).count() > 1;
        let mut divisions = if is_sum { self.divisions_in(whole, whole) } else { Vec::new() };
        divisions.retain(|it| whole.terms().filter(|term| it.polynomial.has(term.0)).count() > 1);
        let relations = divisions.iter().chain(self.relations.iter().rev().take(WINDOW));
        let eliminations = relations.filter(|it| it.signature & signature != 0 && !used.contains(&&it.polynomial));
        let eliminations = eliminations.flat_map(|relation| eliminations_of(&self.values, relation, whole, parts));
        let eliminations: Vec<Elimination> = eliminations.take(BREADTH).collect();

        let mut bounds = Vec::new();
        for Elimination { relation, scale, times, rest } in eliminations {
            self.fuel = self.fuel.saturating_sub(1);
            let rest = self.estimate_without(&rest, &[used, &[&relation.polynomial]].concat(), chain - 1);
            let (times, scale) = (self.range_of(times), self.range_of(scale));
            let multiple = self.code.binary(Mul, relation.range, times);
            let scaled = self.code.binary(Add, rest, multiple);
            bounds.push((self.code.step(Op::Unscale, scaled, scale), relation.valid));
        }
        if is_sum {
            bounds.extend(self.split(whole, used, chain));
        }
        bounds
    }

    /// For each division in `polynomial`, the relation that `a - a / b * b` lies in the range of `a % b`. If `wanted`
    /// is a sum with that remainder as a term, the relation is `a - a / b * b - a % b == 0` instead.
    fn divisions_in(&mut self, polynomial: &Polynomial, wanted: &Polynomial) -> Vec<Relation> {
        let divisions = self.values.divisions(polynomial);
        let is_sum = self.values.varying(wanted).count() > 1;
        let relation = |(a, b)| {
            let (quotient, remainder) = (self.values.binary(Div, a, b), self.values.binary(Rem, a, b));
            let whole_part = Polynomial::of(quotient).times(&self.values[b].polynomial)?;
            let mut polynomial = self.values[a].polynomial.minus(&whole_part)?;
            self.refresh(quotient, 1);
            let mut range = self.refresh(remainder, 1).range;
            if is_sum && wanted.has(Monomial::of(remainder)) {
                (polynomial, range) = (polynomial.minus(&Polynomial::of(remainder))?, self.code.number(0));
            }
            let (dividend, divisor) = (self.recall(a), self.recall(b));
            let positive = self.code.constant(Range::between(1, u64::MAX.into()));
            let is_positive = self.code.step(Op::Within, divisor.range, positive);
            let exact = self.code.both(dividend.exact, divisor.exact);
            Some(Relation {
                signature: self.values.signature(&polynomial),
                polynomial,
                range,
                valid: self.code.both(exact, is_positive),
            })
        };
        divisions.into_iter().filter_map(relation).collect()
    }

    /// Bounds `whole` by taking each case of a `min`, a `max` or a choice in it that shares leaves with its other
    /// terms.
    fn split(&mut self, whole: &Polynomial, used: &[&Polynomial], chain: u32) -> Option<(Reg, Reg)> {
        let value = self.values.varying(whole).filter_map(Monomial::as_value).find(|value| {
            let others = self.values.varying(whole).filter(|term| term.as_value() != Some(*value));
            let leaves = others.fold(0, |leaves, term| leaves | self.values.leaves_of(term));
            match &self.values[*value].kind {
                Definition::Binary { op: Min | Max, .. } => self.values[*value].leaves & leaves != 0,
                Definition::Choice { arms, .. } => arms.iter().any(|arm| self.values[arm.value].leaves & leaves != 0),
                _ => false,
            }
        })?;
        self.fuel = self.fuel.saturating_sub(1);
        // Splitting a `min` or a `max` does not count against `chain`, since they often nest, as in
        // `d.saturating_sub(n).max(1)`.
        let chain = if let Definition::Choice { .. } = self.values[value].kind { chain - 1 } else { chain };
        let case = |this: &mut Self, case: ValueId| {
            let exact = this.refresh(case, 2).exact;
            let range = match whole.substitute(value, &this.values[case].polynomial) {
                Some(polynomial) => this.estimate_without(&polynomial, used, chain),
                None => this.code.constant(Range::ANY),
            };
            this.code.step(Op::Given, exact, range)
        };
        match self.values[value].kind.clone() {
            Definition::Binary { op, left: a, right: b } => {
                let is_least = (op == Min) == (whole.coefficient(Monomial::of(value)) > 0);
                let (first, second) = (case(self, a), case(self, b));
                Some((self.code.binary(if is_least { Min } else { Max }, first, second), self.code.number(1)))
            }
            Definition::Choice { arms, .. } => {
                Some((self.join_arms(&arms, CHOICE_DEPTH - 1, case), self.code.number(1)))
            }
            _ => None,
        }
    }
}
