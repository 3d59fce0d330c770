//! Differences in which the unknowns cancel, such as the length of `&x[i * n..(i + 1) * n]`.

use super::formula::{FormulaId, Formulas, Operation};
use crate::compile::ir::BinaryOp::{Add, Mul, Sub};
use crate::compile::ir::Scalar;
use std::collections::BTreeMap;

/// How many operations are looked into. Any further one counts as a factor of its own.
const MOST_OPERATIONS: usize = 48;
const MOST_TERMS: usize = 64;

/// The coefficient of each product of factors. Coefficients wrap, as the arithmetic of a `usize` does.
type Polynomial = BTreeMap<Vec<FormulaId>, i64>;

impl Formulas {
    /// A known formula that equals `difference`, if multiplying it out gives one.
    pub fn without_unknowns(&mut self, difference: FormulaId) -> Option<FormulaId> {
        let mut terms = self.multiplied_out(difference, &mut { MOST_OPERATIONS })?;
        terms.retain(|_, coefficient| *coefficient != 0);
        if terms.keys().flatten().any(|factor| self[*factor].unknown.is_some()) {
            return None;
        }
        let [added, subtracted] = [1, -1].map(|sign| {
            let of_sign = terms.iter().filter(|(_, coefficient)| coefficient.signum() == sign);
            let products = Vec::from_iter(of_sign.map(|(factors, coefficient)| {
                let number = (coefficient.unsigned_abs() != 1 || factors.is_empty())
                    .then(|| self.word(Scalar::U64, coefficient.unsigned_abs()));
                let factors = number.into_iter().chain(factors.iter().copied());
                factors.reduce(|product, factor| self.binary(Mul, product, factor)).expect("a term has a factor")
            }));
            products.into_iter().reduce(|sum, product| self.binary(Add, sum, product))
        });
        let added = added.unwrap_or_else(|| self.word(Scalar::U64, 0));
        Some(subtracted.map_or(added, |subtracted| self.binary(Sub, added, subtracted)))
    }

    fn multiplied_out(&self, id: FormulaId, fuel: &mut usize) -> Option<Polynomial> {
        let op = match self[id].operation {
            Operation::Constant { word, .. } => return Some([(Vec::new(), word as i64)].into()),
            Operation::Binary(op @ (Add | Sub | Mul)) if *fuel > 0 => op,
            _ => return Some([(vec![id], 1)].into()),
        };
        *fuel -= 1;
        let (left, right) = (self[id].operands[0], self[id].operands[1]);
        let (left, right) = (self.multiplied_out(left, fuel)?, self.multiplied_out(right, fuel)?);
        let mut result = Polynomial::new();
        let mut add = |mut factors: Vec<FormulaId>, coefficient: i64| {
            factors.sort();
            let sum = result.entry(factors).or_default();
            *sum = sum.wrapping_add(coefficient);
        };
        if op == Mul {
            for (first, a) in &left {
                right.iter().for_each(|(second, b)| add([&first[..], second].concat(), a.wrapping_mul(*b)));
            }
        } else {
            left.into_iter().for_each(|(factors, coefficient)| add(factors, coefficient));
            right.into_iter().for_each(|(factors, it)| add(factors, if op == Add { it } else { it.wrapping_neg() }));
        }
        (result.len() <= MOST_TERMS).then_some(result)
    }
}
