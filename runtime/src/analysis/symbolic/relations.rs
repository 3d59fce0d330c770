//! Bounds that ranges alone miss, because values belong together: `t - offset` after `t >= offset`.
//!
//! A polynomial is written as a multiple of a known relation plus a rest, or split into the cases of a `min` or an `if`.

use super::derive::CHOICE_DEPTH;
use super::knowledge::{Knowledge, Relation, WINDOW};
use super::polynomial::{Monomial, Polynomial};
use super::values::{Kind, Value};
use crate::analysis::numeric::{Op, Range, Reg, gcd};
use crate::ir::BinaryOp::*;

/// How many relations or splits one bound may chain.
const CHAIN: u32 = 2;
/// How many relations are tried on one polynomial.
const BREADTH: usize = 4;

/// `scale * polynomial == times * relation + rest`.
struct Elimination {
    relation: Relation,
    scale: i64,
    times: i64,
    rest: Polynomial,
}

impl Knowledge {
    pub(super) fn add_relation(&mut self, a: Value, b: Value, range: Reg, valid: Reg) {
        let polynomial = self.values[a].polynomial.minus(&self.values[b].polynomial);
        if let Some(polynomial) = polynomial.filter(|it| self.values.varying(it).next().is_some()) {
            self.relations.push(Relation { polynomial, range, valid });
        }
    }

    /// After `i / w < h` or `t % 8 == 0`, more is known of the dividend.
    pub(super) fn add_divisions_in(&mut self, value: Value) {
        let polynomial = self.values[value].polynomial.clone();
        let relations = self.divisions_in(&polynomial, &Polynomial::of(value));
        self.relations.extend(relations);
    }

    pub(super) fn meet_given(&mut self, range: Reg, flag: Reg, bound: Reg) -> Reg {
        let bound = self.code.step(Op::Given, flag, bound);
        self.code.step(Op::Meet, range, bound)
    }

    /// Narrows the `range` of a value that equals `whole` if `exact` is set. The ranges of `parts` went into it.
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
        let mut sum = self.code.number(0);
        for (monomial, coefficient) in polynomial.terms() {
            let mut product = self.code.number(coefficient.into());
            for factor in monomial.factors() {
                let range =
                    if self.entry(factor).is_some() { self.recall(factor) } else { self.refresh(factor, 2) }.range;
                product = self.code.binary(Mul, range, product);
            }
            sum = self.code.binary(Add, sum, product);
        }
        let bounds = self.bounds(polynomial, &[], used, chain);
        bounds.into_iter().fold(sum, |sum, (bound, valid)| self.meet_given(sum, valid, bound))
    }

    /// Ranges of `whole`, each with the flag under which it holds.
    fn bounds(
        &mut self,
        whole: &Polynomial,
        parts: &[Polynomial],
        used: &[&Polynomial],
        chain: u32,
    ) -> Vec<(Reg, Reg)> {
        if chain == 0 || self.fuel == 0 || self.values.varying(whole).next().is_none() {
            return Vec::new();
        }
        let shared =
            |relation: &Relation| self.values.varying(whole).filter(|term| relation.polynomial.has(*term)).count();
        let is_sum = self.values.varying(whole).count() > 1;
        let assumed = self.relations.iter().rev().take(WINDOW).filter(|relation| shared(relation) > 0);
        let mut relations: Vec<Relation> = assumed.cloned().collect();
        if is_sum {
            let divisions = self.divisions_in(whole, whole);
            let shares_two = |it: &Relation| whole.terms().filter(|term| it.polynomial.has(term.0)).count() > 1;
            relations.splice(0..0, divisions.into_iter().filter(shares_two));
        }
        relations.retain(|relation| !used.contains(&&relation.polynomial) && self.is_news(relation, whole, parts));
        let eliminations = relations.into_iter().filter_map(|relation| self.eliminate(whole, relation));
        let eliminations: Vec<Elimination> = eliminations.take(BREADTH).collect();

        let mut bounds = Vec::new();
        for Elimination { relation, scale, times, rest } in eliminations {
            self.fuel = self.fuel.saturating_sub(1);
            let rest = self.estimate_without(&rest, &[used, &[&relation.polynomial]].concat(), chain - 1);
            let (times, scale) = (self.code.number(times.into()), self.code.number(scale.into()));
            let multiple = self.code.binary(Mul, relation.range, times);
            let scaled = self.code.binary(Add, rest, multiple);
            bounds.push((self.code.step(Op::Unscale, scaled, scale), relation.valid));
        }
        if is_sum {
            bounds.extend(self.split(whole, used, chain - 1));
        }
        bounds
    }

    /// A relation that concerns only one of the parts has gone into that part's range already.
    fn is_news(&self, relation: &Relation, whole: &Polynomial, parts: &[Polynomial]) -> bool {
        let lies_in = |part: &Polynomial| self.values.varying(&relation.polynomial).all(|term| part.has(term));
        !(lies_in(whole) && parts.iter().any(lies_in))
    }

    /// The way to take `relation` out of `whole` that leaves the fewest varying terms, unless it leaves more than before.
    fn eliminate(&self, whole: &Polynomial, relation: Relation) -> Option<Elimination> {
        let ways = self.values.varying(whole).filter(|term| relation.polynomial.has(*term)).filter_map(|term| {
            let (own, theirs) = (whole.coefficient(term), relation.polynomial.coefficient(term));
            let common = gcd(own.unsigned_abs(), theirs.unsigned_abs()) as i64 * theirs.signum();
            let (scale, times) = (theirs / common, own / common);
            Some((scale, times, whole.combine(scale, &relation.polynomial, -times)?))
        });
        let size = |polynomial: &Polynomial| self.values.varying(polynomial).count();
        let (scale, times, rest) = ways.min_by_key(|way| size(&way.2))?;
        (size(&rest) <= size(whole)).then_some(Elimination { relation, scale, times, rest })
    }

    /// `a - a / b * b` is `a % b`, for each division in `polynomial`. The remainder is a term if `wanted` has it as one.
    fn divisions_in(&mut self, polynomial: &Polynomial, wanted: &Polynomial) -> Vec<Relation> {
        let factors = self.values.varying(polynomial).flat_map(Monomial::factors);
        let mut divisions: Vec<_> = factors.filter_map(|factor| self.values.as_division(factor)).collect();
        divisions.sort();
        divisions.dedup();
        let is_sum = self.values.varying(wanted).count() > 1;
        let relation = |(a, b)| {
            let (quotient, remainder) = (self.values.binary(Div, a, b), self.values.binary(Rem, a, b));
            let whole_part = Polynomial::of(quotient).times(&self.values[b].polynomial)?;
            let mut polynomial = self.values[a].polynomial.minus(&whole_part)?;
            let mut range = self.refresh(remainder, 1).range;
            if is_sum && wanted.has(Monomial::of(remainder)) {
                (polynomial, range) = (polynomial.minus(&Polynomial::of(remainder))?, self.code.number(0));
            }
            let (dividend, divisor) = (self.recall(a), self.recall(b));
            let positive = self.code.constant(Range::between(1, u64::MAX.into()));
            let is_positive = self.code.step(Op::Within, divisor.range, positive);
            let exact = self.code.both(dividend.exact, divisor.exact);
            Some(Relation { polynomial, range, valid: self.code.both(exact, is_positive) })
        };
        divisions.into_iter().filter_map(relation).collect()
    }

    /// Takes each case of a `min`, `max` or choice in `whole` that has to do with its other terms.
    fn split(&mut self, whole: &Polynomial, used: &[&Polynomial], chain: u32) -> Option<(Reg, Reg)> {
        let value = self.values.varying(whole).filter_map(Monomial::as_value).find(|value| {
            let others = self.values.varying(whole).filter(|term| term.as_value() != Some(*value));
            let leaves = others.fold(0, |leaves, term| leaves | self.values.leaves_of(term));
            match &self.values[*value].kind {
                Kind::Binary(Min | Max, ..) => self.values[*value].leaves & leaves != 0,
                Kind::Choice(arms, _) => arms.iter().any(|arm| self.values[arm.value].leaves & leaves != 0),
                _ => false,
            }
        })?;
        self.fuel = self.fuel.saturating_sub(1);
        let case = |this: &mut Self, case: Value| {
            let exact = this.refresh(case, 2).exact;
            let range = match whole.substitute(value, &this.values[case].polynomial) {
                Some(polynomial) => this.estimate_without(&polynomial, used, chain),
                None => this.code.constant(Range::ANY),
            };
            this.code.step(Op::Given, exact, range)
        };
        match self.values[value].kind.clone() {
            Kind::Binary(op, a, b) => {
                let is_least = (op == Min) == (whole.coefficient(Monomial::of(value)) > 0);
                let (first, second) = (case(self, a), case(self, b));
                Some((self.code.binary(if is_least { Min } else { Max }, first, second), self.code.number(1)))
            }
            Kind::Choice(arms, _) => Some((self.join_arms(&arms, CHOICE_DEPTH - 1, case), self.code.number(1))),
            _ => None,
        }
    }
}
