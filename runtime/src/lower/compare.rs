//! Comparisons, also of tuples, arrays, `Option`s and structs.

use super::methods::is_ordering;
use super::value::{Kind, Value};
use super::{Flow, Lowering};
use crate::ir::{BinaryOp, BinaryOp::*, Expr, Type};
use crate::tree::syntax::HoleId;
use crate::tree::{Comparer, Description, Hole, description_of};

/// Arrays are compared and shown element by element, without a loop.
const MOST_ELEMENTS: usize = 1024;

impl Lowering {
    pub(super) fn comparison(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        overload: Option<HoleId>,
    ) -> Flow<Expr> {
        let (left, right) = (self.peel(left)?, self.peel(right)?);
        if let (Value::Leaf(a), Value::Leaf(b)) = (&left, &right)
            && !a.is_array()
        {
            return Ok(self.load(a).binary(op, &self.load(b)));
        }
        let own = match overload.map(|hole| self.hole(hole)) {
            Some(Hole::Equality(Some(comparer))) => self.own_equality(comparer)?,
            Some(_) => {
                return self.refuse("on the GPU `==` needs `PartialEq` on the values themselves, not on references");
            }
            None => None,
        };
        let equal = match own {
            Some(description) => {
                let operands = vec![self.borrow(left, false), self.borrow(right, false)];
                let equal = self.call_device(description, operands)?;
                self.scalar_of(&equal)?
            }
            None => {
                let (left, right) = (self.freeze(&left)?, self.freeze(&right)?);
                if !matches!(op, Eq | Ne) {
                    return self.ordered(op, &left, &right);
                }
                self.equal(&left, &right)?
            }
        };
        Ok(if op == Ne { equal.not() } else { equal })
    }

    /// The `#[device] impl PartialEq` that rustc chose, or nothing if `==` compares field by field.
    fn own_equality(&self, comparer: &Comparer) -> Flow<Option<&'static Description>> {
        let mut zeros = (true, 0);
        let called = description_of(|| zeros = (comparer.compare)(&[], &[]));
        if let Some(description) = called.filter(|called| called.owner == comparer.left && called.function.name == "eq")
        {
            return Ok(Some(description));
        }
        let sees_word = |word: usize| {
            let changed: Vec<u64> = (0..=word).map(|position| (position == word).into()).collect();
            !(comparer.compare)(&changed, &[]).0 && !(comparer.compare)(&[], &changed).0
        };
        if called.is_some() || !zeros.0 || !(0..zeros.1.min(MOST_ELEMENTS)).all(sees_word) {
            return self.refuse(format!(
                "`==` on `{}` does not compare field by field: give the type a `#[device] impl PartialEq` of its own",
                comparer.left
            ));
        }
        Ok(None)
    }

    /// The fields of a record, or the elements of an array.
    pub(super) fn parts(&mut self, value: &Value) -> Flow<Option<Vec<Value>>> {
        Ok(match self.peel(value.clone())? {
            Value::Record(_, parts) => Some(parts),
            Value::Leaf(leaf) => match *leaf.expr.ty() {
                Type::Array(_, len) if len > MOST_ELEMENTS => {
                    return self.refuse(format!(
                        "on the GPU this works on arrays of up to {MOST_ELEMENTS} elements: write a loop"
                    ));
                }
                Type::Array(_, len) => {
                    Some((0..len).map(|i| Value::at(leaf.expr.index(&Expr::usize(i)), &leaf.guards)).collect())
                }
                _ => None,
            },
            _ => return self.refuse("on the GPU a slice cannot be compared or shown as a whole: write a loop"),
        })
    }

    /// Every number in `value`, in order.
    pub(super) fn scalars(&mut self, value: &Value) -> Flow<Vec<Expr>> {
        let Some(parts) = self.parts(value)? else { return Ok(vec![self.scalar_of(value)?]) };
        Ok(parts.iter().map(|part| self.scalars(part)).collect::<Flow<Vec<_>>>()?.concat())
    }

    pub(super) fn equal(&mut self, left: &Value, right: &Value) -> Flow<Expr> {
        let (Some(left_parts), Some(right_parts)) = (self.parts(left)?, self.parts(right)?) else {
            return Ok(self.scalar_of(left)?.binary(Eq, &self.scalar_of(right)?));
        };
        let mut equal = left_parts.iter().zip(&right_parts).map(|(a, b)| self.equal(a, b)).collect::<Flow<Vec<_>>>()?;
        if let (Value::Record(Kind::Option, _), [_, payloads]) = (self.peel(left.clone())?, &mut equal[..]) {
            *payloads = self.scalar_of(&left_parts[0])?.not().binary(Or, payloads);
        }
        Ok(equal.iter().fold(Expr::bool(true), |all, part| all.binary(And, part)))
    }

    /// Compares as a dictionary does, with `None` first.
    fn ordered(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Flow<Expr> {
        let (Some(left_parts), Some(right_parts)) = (self.parts(left)?, self.parts(right)?) else {
            return Ok(self.scalar_of(left)?.binary(op, &self.scalar_of(right)?));
        };
        let (if_equal, strict) = (Expr::bool(matches!(op, Le | Ge)), if matches!(op, Lt | Le) { Lt } else { Gt });
        let kind = if let Value::Record(kind, _) = self.peel(left.clone())? { kind } else { Kind::Tuple };
        if let (Kind::Named(layout), false) = (&kind, is_ordering(&self.peel(left.clone())?)) {
            return self.refuse(format!(
                "on the GPU a `{}` has no order: compare its fields, or an enum's numbers with `as`",
                layout.name
            ));
        }
        let mut result = if_equal.clone();
        for (position, (a, b)) in left_parts.iter().zip(&right_parts).enumerate().rev() {
            if let (Kind::Option, 0) = (&kind, position) {
                result = self.scalar_of(a)?.select(&result, &if_equal);
            }
            result = self.equal(a, b)?.select(&result, &self.ordered(strict, a, b)?);
        }
        Ok(result)
    }
}
