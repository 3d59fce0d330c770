//! Writes a polynomial as a multiple of a known relation plus a simpler rest.

use super::knowledge::Relation;
use super::polynomial::{Monomial, Polynomial, Term};
use super::values::{Definition, ValueTable};
use crate::compile::ir::BinaryOp::{Max, Min};
use crate::compile::prove::numeric::gcd;

/// `scale * whole == times * relation + rest`. Neither `scale` nor `times` varies between threads.
pub struct Elimination {
    pub relation: Relation,
    pub scale: Term,
    pub times: Term,
    pub rest: Polynomial,
}

/// The ways to subtract a multiple of `relation` from `whole` that leave the fewest varying terms, and repay their
/// cost.
/// `parts` are the operands of `whole`, whose ranges already take the relation into account.
pub fn eliminations_of(
    values: &ValueTable,
    relation: &Relation,
    whole: &Polynomial,
    parts: &[Polynomial],
) -> Vec<Elimination> {
    let lies_in = |outer: &Polynomial| values.varying(&relation.polynomial).all(|term| outer.has(term));
    if lies_in(whole) && parts.iter().any(lies_in) {
        return Vec::new();
    }
    let size = |polynomial: &Polynomial| values.varying(polynomial).count();
    let is_extreme = |value| matches!(values[value].kind, Definition::Binary { op: Min | Max, .. });
    let has_extreme =
        |polynomial: &Polynomial| values.varying(polynomial).filter_map(Monomial::as_value).any(is_extreme);
    let mut ways: Vec<Elimination> = Vec::new();
    for (own, theirs) in
        values.varying(whole).flat_map(|own| values.varying(&relation.polynomial).map(move |it| (own, it)))
    {
        let Some((scale, times)) =
            multiples(values, (own, whole.coefficient(own)), (theirs, relation.polynomial.coefficient(theirs)))
        else {
            continue;
        };
        let rest = || whole.times(&scale.into())?.minus(&relation.polynomial.times(&times.into())?);
        let Some(rest) = rest().filter(|_| !ways.iter().any(|way| (way.scale, way.times) == (scale, times))) else {
            continue;
        };
        let is_worth_it = match (scale.0 == Monomial::ONE, times.0 == Monomial::ONE) {
            // A new `min` or `max` may add a term, since its operands may cancel when it is split into cases.
            (true, true) => size(&rest) <= size(whole) + usize::from(has_extreme(&rest) && !has_extreme(whole)),
            // The range of a product follows from the ranges of its parts.
            (true, false) => parts.is_empty() && size(&rest) < size(whole),
            (false, _) => size(&rest) == 0,
        };
        if is_worth_it {
            ways.push(Elimination { relation: relation.clone(), scale, times, rest });
        }
    }
    let least = ways.iter().map(|way| size(&way.rest)).min();
    ways.retain(|way| Some(size(&way.rest)) == least);
    ways
}

/// The least `(scale, times)` for which `scale * own == times * theirs`, if neither varies between threads. `scale` has
/// a positive coefficient.
fn multiples(values: &ValueTable, own: Term, theirs: Term) -> Option<(Term, Term)> {
    let (scale, times) = (theirs.0.without(own.0), own.0.without(theirs.0));
    let common = gcd(own.1.unsigned_abs(), theirs.1.unsigned_abs()) as i64 * theirs.1.signum();
    (values.leaves_of(scale) | values.leaves_of(times) == 0)
        .then_some(((scale, theirs.1 / common), (times, own.1 / common)))
}
