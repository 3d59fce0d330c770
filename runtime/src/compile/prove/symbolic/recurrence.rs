//! How a round of a loop changes a variable. The result only guides a launch's guess at the variable's range, and the
//! launch checks each guess.

use super::knowledge::Knowledge;
use super::polynomial::{Monomial, Polynomial};
use super::values::{ChoiceArm, Condition, Definition, ValueId, ValueTable};
use crate::compile::ir::BinaryOp::{self, *};
use crate::compile::prove::numeric::{Op, Range, Reg, Trend};

/// How many choices or operations deep a value is looked into.
const DEPTH: u32 = 3;

pub struct Recurrence {
    /// The variable at the start of a round.
    pub head: ValueId,
    /// The variable at the end of that round, with the conditions on the way there.
    pub back: ChoiceArm,
    /// Values with lower ids were made before the loop, and are the same in all rounds.
    pub first_of_loop: ValueId,
    /// Values with lower ids exist already when a round starts.
    pub first_of_round: ValueId,
}

impl Recurrence {
    pub fn trend(&self, values: &ValueTable) -> Trend {
        let is_head = |a: ValueId, b: ValueId| a == self.head || b == self.head;
        let unchecked =
            if let Definition::Likely { value, .. } = values[self.back.value].kind { value } else { self.back.value };
        let settles = |ChoiceArm { value, .. }: &ChoiceArm| {
            *value == self.head
                || is_built_from(values, *value, DEPTH, &|part| part < self.first_of_round && part != self.head)
                || values[*value].polynomial.coefficient(Monomial::of(self.head)) == -1
                || matches!(values[*value].kind, Definition::Binary { op: BitXor, left: a, right: b } if is_head(a, b))
        };
        match values[unchecked].kind {
            Definition::Binary { op: Mul | Div | Shl | Shr, left: a, right: b } if is_head(a, b) => Trend::Geometric,
            _ if cases(values, self.back.clone(), DEPTH).iter().all(settles) => Trend::Settles,
            _ => Trend::Drifts,
        }
    }

    /// The values at which the loop's conditions stop the variable, or to which they reset it. For `if count < 8 {
    /// count += 1 }` that is 8.
    pub fn stops(&self, knowledge: &mut Knowledge) -> Reg {
        let values = &knowledge.values;
        let mut stops = Vec::new();
        for ChoiceArm { conditions, value } in cases(values, self.back.clone(), DEPTH) {
            let next = &values[value].polynomial;
            let tests = conditions.into_iter().flat_map(|condition| comparisons(values, condition, DEPTH));
            stops.extend(tests.filter_map(|(test, difference)| self.last_step(next, test, &difference)));
            stops.push(next.clone());
        }
        let is_fixed = |factor| is_built_from(values, factor, DEPTH, &|part| part < self.first_of_loop);
        stops.retain(|stop| stop.terms().flat_map(|term| term.0.factors()).all(is_fixed));
        stops.iter().fold(knowledge.code.constant(Range::EMPTY), |all, stop| {
            let range = knowledge.sum_of_terms(stop);
            knowledge.code.step(Op::Join, all, range)
        })
    }

    /// The value of `next` in the last round in which the comparison `test` of `difference` with 0 holds. Both `next`
    /// and `difference` must be the head plus other terms.
    fn last_step(&self, next: &Polynomial, test: BinaryOp, difference: &Polynomial) -> Option<Polynomial> {
        let step = next.minus(&Polynomial::of(self.head)).filter(|step| step.terms().next().is_some())?;
        let sign = Some(difference.coefficient(Monomial::of(self.head))).filter(|sign| sign.abs() == 1)?;
        let last_difference = match test {
            Le | Ge | Eq => 0,
            Lt => -1,
            Gt => 1,
            _ => -sign * step.coefficient(Monomial::ONE).signum(),
        };
        next.combine(1, &difference.minus(&Polynomial::constant(last_difference.into())?)?, -sign)
    }
}

/// The cases of the choices, `min`s and `max`es in `whole`. `whole` has the value of one of these cases.
fn cases(values: &ValueTable, whole: ChoiceArm, depth: u32) -> Vec<ChoiceArm> {
    let case = |value: ValueId, conditions: &[Condition]| {
        cases(values, ChoiceArm { conditions: [&whole.conditions, conditions].concat(), value }, depth - 1)
    };
    match &values[whole.value].kind {
        Definition::Choice { arms, .. } if depth > 0 => {
            arms.iter().flat_map(|arm| case(arm.value, &arm.conditions)).collect()
        }
        Definition::Binary { op: Min | Max, left: a, right: b } if depth > 0 => {
            [a, b].into_iter().flat_map(|side| case(*side, &[])).collect()
        }
        _ => vec![whole],
    }
}

/// What follows from the condition, as tests of differences against 0.
fn comparisons(values: &ValueTable, (flag, truth): Condition, depth: u32) -> Vec<(BinaryOp, Polynomial)> {
    match values[flag].kind {
        Definition::Binary { op: test, left: a, right: b } if test.is_comparison() => {
            let difference = values[a].polynomial.minus(&values[b].polynomial);
            Vec::from_iter(difference.map(|difference| (if truth { test } else { test.opposite() }, difference)))
        }
        _ if depth == 0 => Vec::new(),
        _ => values.implied_by((flag, truth)).into_iter().flat_map(|it| comparisons(values, it, depth - 1)).collect(),
    }
}

/// Whether `value` is computed only from the launch's numbers and from values for which `accepts` holds.
fn is_built_from(values: &ValueTable, value: ValueId, depth: u32, accepts: &dyn Fn(ValueId) -> bool) -> bool {
    let is_built = |part| depth > 0 && is_built_from(values, part, depth - 1, accepts);
    match values[value].kind {
        _ if values[value].leaves == 0 || accepts(value) => true,
        Definition::Binary { left: a, right: b, .. } => is_built(a) && is_built(b),
        Definition::Cast(a) => is_built(a),
        _ => false,
    }
}
