//! Comparisons, also of tuples, arrays, `Option`s and structs.

use super::iterators::Iter;
use super::memory::{NO_WHOLE_SLICES, elements};
use super::methods::is_ordering;
use super::value::{Leaf, RecordKind, Value};
use super::{Flow, Lowering};
use crate::compile::input::Hole;
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{BinaryOp, Expr, Init, Scalar, Stmt, Struct};
use warpsmith_syntax::HoleId;

/// An array with more numbers than this is compared or mapped by a loop, and a shorter one element by element.
pub const MOST_UNROLLED: usize = 16;

const ONE_TYPE: &str = "on the GPU this compares only values of one type: compare their fields, or convert one of them";

fn layout_of(kind: &RecordKind) -> Option<&Struct> {
    if let RecordKind::Named(layout) = kind { Some(layout) } else { None }
}

/// The two sides of a comparison.
enum Operands {
    Numbers(Expr, Expr),
    /// The fields of two records, or the elements of two short arrays.
    Parts(RecordKind, Vec<Value>, Vec<Value>),
    Long(Leaf, Leaf),
}

impl Lowering {
    pub(super) fn comparison(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        overload: Option<HoleId>,
    ) -> Flow<Expr> {
        let (left, right) = (self.memory.peel(left)?, self.memory.peel(right)?);
        if let (Value::Leaf(a), Value::Leaf(b)) = (&left, &right)
            && !a.is_array()
        {
            return Ok(self.memory.load(a).binary(op, &self.memory.load(b)));
        }
        let own = match overload.map(|hole| self.frame.hole(hole)) {
            Some(hole) if !matches!(op, Eq | Ne) => match self.own_order(op, [&left, &right], hole)? {
                Some(holds) => return Ok(holds),
                None => None,
            },
            Some(Hole::Equality(Some(comparer))) => self.own_equality(comparer)?,
            Some(_) => {
                return self.refuse("on the GPU `==` needs `PartialEq` on the values themselves, not on references");
            }
            None => None,
        };
        let equal = match own {
            Some(description) => {
                let operands = vec![self.memory.borrow(left, false), self.memory.borrow(right, false)];
                let equal = self.call_device(description, operands)?;
                self.memory.scalar_of(&equal)?
            }
            None => {
                let (left, right) = (self.memory.settled(left)?, self.memory.settled(right)?);
                if !matches!(op, Eq | Ne) {
                    return self.ordered(op, &left, &right);
                }
                self.equal(&left, &right)?
            }
        };
        Ok(if op == Ne { equal.not() } else { equal })
    }

    fn operands(&mut self, left: &Value, right: &Value) -> Flow<Operands> {
        Ok(match (self.memory.comparable(left)?, self.memory.comparable(right)?) {
            (Value::Record(kind, left), Value::Record(other, right)) if layout_of(&kind) == layout_of(&other) => {
                Operands::Parts(kind, left, right)
            }
            (Value::Record(..), _) | (_, Value::Record(..)) => return self.refuse(ONE_TYPE),
            (Value::Leaf(left), Value::Leaf(right)) if left.is_array() && right.is_array() => {
                // Arrays of different lengths can be compared only because Rust has coerced them to slices.
                if left.array_len() != right.array_len() {
                    return self.refuse(NO_WHOLE_SLICES);
                }
                if left.expr.ty().word_count().max(left.array_len()) > MOST_UNROLLED {
                    Operands::Long(left, right)
                } else {
                    Operands::Parts(RecordKind::Tuple, elements(&left), elements(&right))
                }
            }
            (left, right) => Operands::Numbers(self.memory.scalar_of(&left)?, self.memory.scalar_of(&right)?),
        })
    }

    pub(super) fn equal(&mut self, left: &Value, right: &Value) -> Flow<Expr> {
        match self.operands(left, right)? {
            Operands::Numbers(left, right) => Ok(left.binary(Eq, &right)),
            Operands::Long(left, right) => {
                self.by_first_difference(&left, &right, true, |_, _, _| Ok(Expr::bool(false)))
            }
            Operands::Parts(kind, left, right) => {
                let mut equal = left.iter().zip(&right).map(|(a, b)| self.equal(a, b)).collect::<Flow<Vec<_>>>()?;
                if let (RecordKind::Option, [_, payloads]) = (kind, &mut equal[..]) {
                    *payloads = self.memory.scalar_of(&left[0])?.not().binary(Or, payloads);
                }
                Ok(Expr::all_of(&equal))
            }
        }
    }

    /// Lowers `<`, `<=`, `>` or `>=` in lexicographic order, in which `None` is less than `Some`.
    fn ordered(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Flow<Expr> {
        let (if_equal, strict) = (matches!(op, Le | Ge), if matches!(op, Lt | Le) { Lt } else { Gt });
        match self.operands(left, right)? {
            Operands::Numbers(left, right) => Ok(left.binary(op, &right)),
            Operands::Long(left, right) => {
                self.by_first_difference(&left, &right, if_equal, |this, a, b| this.ordered(strict, a, b))
            }
            Operands::Parts(RecordKind::Named(layout), ..) if !is_ordering(&self.memory.peel(left.clone())?) => self
                .refuse(format!(
                    "on the GPU a `{}` has no order: write a `#[device] impl PartialOrd`, or compare its fields, or an enum's \
                     numbers with `as`",
                    layout.name
                )),
            Operands::Parts(RecordKind::Device(ty), ..) => {
                self.refuse(format!("on the GPU a `{}` has no order: write a `#[device] impl PartialOrd`", ty.name))
            }
            Operands::Parts(kind, left, right) => {
                let mut result = Expr::bool(if_equal);
                for (position, (a, b)) in left.iter().zip(&right).enumerate().rev() {
                    if let (RecordKind::Option, 0) = (&kind, position) {
                        result = self.memory.scalar_of(a)?.select(&result, &Expr::bool(if_equal));
                    }
                    result = self.equal(a, b)?.select(&result, &self.ordered(strict, a, b)?);
                }
                Ok(result)
            }
        }
    }

    /// Loops over two arrays, and gives `verdict` of the first elements that differ, or `if_equal` if none do.
    fn by_first_difference(
        &mut self,
        left: &Leaf,
        right: &Leaf,
        if_equal: bool,
        verdict: impl FnOnce(&mut Self, &Value, &Value) -> Flow<Expr>,
    ) -> Flow<Expr> {
        let result = self.memory.builder.declare("comparison", Scalar::Bool.into(), Init::Value(Expr::bool(if_equal)));
        self.memory.builder.set_mutable(result, true);
        let positions = Iter::new(Expr::usize(left.array_len()), |_, position| Ok(position.clone().into()));
        self.each(&positions, false, |this, position, exit, _| {
            let position = this.memory.scalar_of(&position)?;
            let (a, b) = (left.element(&position), right.element(&position));
            let differ = this.equal(&a, &b)?.not();
            this.when(differ, |this| {
                let value = verdict(this, &a, &b)?;
                this.memory.builder.emit(Stmt::Assign { place: this.memory.builder.place(result), value });
                this.memory.leave(exit, &Value::UNIT)
            })
        })?;
        Ok(self.memory.builder.place(result))
    }
}
