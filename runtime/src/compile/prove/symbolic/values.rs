//! The integers that one thread computes, numbered so that equal computations are one value.

use super::polynomial::{Monomial, Polynomial};
use crate::compile::ir::{BinaryOp, BitOp, Scalar, VarId};
use crate::compile::prove::numeric::{LaunchNumber, Reg};
use rustc_hash::FxHashMap;
use std::ops::Index;
use std::rc::Rc;

/// An integer or a `bool` that never changes. Inside a loop it stands for the number in the current round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(pub(super) usize);

/// A `bool` value, and whether it is true.
pub type Condition = (ValueId, bool);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Constant(i128),
    /// A value of which only a range is known.
    Leaf(Reg),
    /// An operation other than `And` and `Or`, which become a `Choice`.
    Binary {
        op: BinaryOp,
        left: ValueId,
        right: ValueId,
    },
    Cast(ValueId),
    Bits(BitOp, ValueId),
    /// The value of some arm whose conditions hold. The value lies in `range`.
    Choice {
        arms: Rc<[ChoiceArm]>,
        range: Reg,
    },
    /// `value` if `when` holds, and else `otherwise`. In most launches `when` does hold: a deferred check passes, a
    /// size is a power of two, or a sum does not wrap.
    Likely {
        when: ValueId,
        value: ValueId,
        otherwise: ValueId,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChoiceArm {
    pub conditions: Vec<Condition>,
    pub value: ValueId,
}

/// What identifies a value: two values with equal keys are the same value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Computed(Scalar, Definition),
    Input(LaunchNumber),
    ThreadIdx(usize),
    /// A scalar in memory that nothing writes: its variable, and the indices and field positions that lead to it.
    Load {
        var: VarId,
        path: Vec<ValueId>,
    },
    /// What a thread gets in place of this load, if it has failed the load's check.
    Fallback(ValueId),
}

/// Where a leaf comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    /// A parameter or the grid's size, which is the same in all threads.
    Launch,
    Thread,
    /// Memory, a float or another thread.
    Data,
}

#[derive(Debug)]
pub struct ValueInfo {
    pub ty: Scalar,
    pub kind: Definition,
    /// What the value equals, as long as no operation that computes it wraps.
    pub polynomial: Polynomial,
    /// Whether the polynomial is just the value itself.
    pub is_atom: bool,
    /// A bit for each leaf that the value depends on and that differs between threads or rounds. Leaves may share a
    /// bit, so the mask only guides the search.
    pub leaves: u64,
    pub depends_on_data: bool,
}

#[derive(Default)]
pub struct ValueTable {
    nodes: Vec<ValueInfo>,
    numbers: FxHashMap<Key, ValueId>,
    varying_leaves: u32,
}

impl Index<ValueId> for ValueTable {
    type Output = ValueInfo;

    fn index(&self, value: ValueId) -> &ValueInfo {
        &self.nodes[value.0]
    }
}

impl ValueTable {
    /// The number that the next new value gets.
    pub fn next(&self) -> ValueId {
        ValueId(self.nodes.len())
    }

    pub fn find(&self, key: &Key) -> Option<ValueId> {
        self.numbers.get(key).copied()
    }

    pub fn name(&mut self, key: Key, value: ValueId) -> ValueId {
        self.numbers.insert(key, value);
        value
    }

    /// A value that differs from all others.
    pub fn leaf(&mut self, ty: Scalar, range: Reg, dependence: Dependence) -> ValueId {
        let value = self.unique(ty, Definition::Leaf(range));
        if dependence != Dependence::Launch {
            self.varying_leaves += 1;
            self.nodes[value.0].leaves = 1u64.rotate_left(self.varying_leaves);
        }
        self.nodes[value.0].depends_on_data = dependence == Dependence::Data;
        value
    }

    pub fn dependence_of(&self, value: ValueId) -> Dependence {
        match &self[value] {
            node if node.depends_on_data => Dependence::Data,
            node if node.leaves != 0 => Dependence::Thread,
            _ => Dependence::Launch,
        }
    }

    pub fn unique(&mut self, ty: Scalar, kind: Definition) -> ValueId {
        let value = self.next();
        let operands = match &kind {
            Definition::Constant(_) | Definition::Leaf(_) => vec![],
            Definition::Cast(a) | Definition::Bits(_, a) => vec![*a],
            Definition::Binary { left: a, right: b, .. } => vec![*a, *b],
            Definition::Likely { when, value, otherwise } => vec![*when, *value, *otherwise],
            Definition::Choice { arms, .. } => {
                arms.iter().flat_map(|arm| arm.conditions.iter().map(|it| it.0).chain([arm.value])).collect()
            }
        };
        let polynomial = self.expand(&kind);
        self.nodes.push(ValueInfo {
            ty,
            kind,
            is_atom: polynomial.is_none(),
            polynomial: polynomial.unwrap_or_else(|| Polynomial::of(value)),
            leaves: operands.iter().fold(0, |leaves, operand| leaves | self[*operand].leaves),
            depends_on_data: operands.iter().any(|operand| self[*operand].depends_on_data),
        });
        value
    }

    /// The value that `kind` defines. Equal definitions give the same value.
    pub fn computed(&mut self, ty: Scalar, kind: Definition) -> ValueId {
        let key = Key::Computed(ty, kind.clone());
        self.find(&key).unwrap_or_else(|| {
            let value = self.unique(ty, kind);
            self.name(key, value)
        })
    }

    pub fn constant(&mut self, ty: Scalar, value: i128) -> ValueId {
        self.computed(ty, Definition::Constant(value))
    }

    pub fn as_constant(&self, value: ValueId) -> Option<i128> {
        if let Definition::Constant(constant) = self[value].kind { Some(constant) } else { None }
    }

    /// The conditions that follow from `condition`, if its flag is a choice of which only one arm can satisfy it.
    pub fn implied_by(&self, (flag, truth): Condition) -> Vec<Condition> {
        let Definition::Choice { arms, .. } = &self[flag].kind else { return Vec::new() };
        let is_ruled_out = |arm: &ChoiceArm| {
            self.as_constant(arm.value) == Some((!truth).into()) || arm.conditions.contains(&(arm.value, !truth))
        };
        let mut possible = arms.iter().filter(|arm| !is_ruled_out(arm));
        match (possible.next(), possible.next()) {
            (Some(arm), None) => arm.conditions.iter().copied().chain([(arm.value, truth)]).collect(),
            _ => Vec::new(),
        }
    }

    /// The value of `a op b`. Shifts, masks and `div_ceil` become the arithmetic that they stand for.
    pub fn binary(&mut self, op: BinaryOp, a: ValueId, b: ValueId) -> ValueId {
        use BinaryOp::*;
        let ty = self[a].ty;
        let power = |distance: i128| 1i128 << distance.rem_euclid(ty.bits().into());
        let is_unsigned = ty.is_integer() && !ty.is_signed();
        let same = match (op, self.as_constant(b)) {
            (Shl, Some(distance)) => Some((Mul, power(distance))),
            (Shr, Some(distance)) if is_unsigned => Some((Div, power(distance))),
            (BitAnd, Some(mask)) if is_unsigned && mask & (mask + 1) == 0 => Some((Rem, mask + 1)),
            _ => None,
        };
        let (op, a, b) = match same.filter(|(_, constant)| *constant <= ty.range().1) {
            Some((op, constant)) => (op, a, self.constant(ty, constant)),
            None if matches!(op, Add | Mul | Min | Max) => (op, a.min(b), a.max(b)),
            None => (op, a, b),
        };
        let value = self
            .computed(if op.is_comparison() { Scalar::Bool } else { ty }, Definition::Binary { op, left: a, right: b });
        match self[b].kind {
            Definition::Binary { op: Sub, left: size, right: one }
                if op == BitAnd && is_unsigned && self.as_constant(one) == Some(1) =>
            {
                let changed_bits = self.binary(BitXor, size, b);
                let (is_power_of_two, remainder) = (self.binary(Gt, changed_bits, b), self.binary(Rem, a, size));
                self.computed(ty, Definition::Likely { when: is_power_of_two, value: remainder, otherwise: value })
            }
            _ if op == Add && is_unsigned => {
                let Some((dividend, divisor)) = self.rounded_up(a, b).or(self.rounded_up(b, a)) else { return value };
                let one = self.constant(ty, 1);
                let padding = self.binary(Sub, divisor, one);
                let padded = self.binary(Add, dividend, padding);
                let (fits, quotient) = (self.binary(Ge, padded, dividend), self.binary(Div, padded, divisor));
                self.computed(ty, Definition::Likely { when: fits, value: quotient, otherwise: value })
            }
            _ => value,
        }
    }

    /// The dividend and the divisor of a varying `quotient`, if `quotient + extra` is their `div_ceil`.
    fn rounded_up(&self, quotient: ValueId, extra: ValueId) -> Option<(ValueId, ValueId)> {
        use BinaryOp::*;
        let Definition::Binary { op: Div, left: dividend, right: divisor } = self[quotient].kind else { return None };
        let is_remainder =
            |value: ValueId| self[value].kind == Definition::Binary { op: Rem, left: dividend, right: divisor };
        let are = |a: ValueId, b: ValueId, constant| is_remainder(a) && self.as_constant(b) == Some(constant);
        let rounds_up = match self[extra].kind {
            Definition::Binary { op: Min, left: a, right: b } => are(a, b, 1) || are(b, a, 1),
            Definition::Cast(flag) => {
                matches!(self[flag].kind, Definition::Binary { op: Ne, left: a, right: b } if are(a, b, 0))
            }
            _ => false,
        };
        (rounds_up && self[quotient].leaves != 0).then_some((dividend, divisor))
    }

    fn expand(&self, kind: &Definition) -> Option<Polynomial> {
        let of = |value: &ValueId| &self[*value].polynomial;
        match kind {
            Definition::Constant(value) => Polynomial::constant(*value),
            Definition::Binary { op: BinaryOp::Add, left: a, right: b } => of(a).combine(1, of(b), 1),
            Definition::Binary { op: BinaryOp::Sub, left: a, right: b } => of(a).minus(of(b)),
            Definition::Binary { op: BinaryOp::Mul, left: a, right: b } => of(a).times(of(b)),
            Definition::Cast(a) => Some(of(a).clone()),
            // A divisor's check nearly always passes, so a checked division takes the division's polynomial. A checked
            // load stays opaque, since its check often is not proved, and facts about its result must hold even then.
            Definition::Likely { value, .. } if self.as_division(*value).is_some() => Some(of(value).clone()),
            _ => None,
        }
    }

    /// The dividend and the divisor of a quotient or a remainder.
    fn as_division(&self, value: ValueId) -> Option<(ValueId, ValueId)> {
        if let Definition::Binary { op: BinaryOp::Div | BinaryOp::Rem, left: a, right: b } = self[value].kind {
            Some((a, b))
        } else {
            None
        }
    }

    /// The dividend and the divisor of each varying quotient or remainder.
    pub fn divisions(&self, polynomial: &Polynomial) -> Vec<(ValueId, ValueId)> {
        let factors = self.varying(polynomial).flat_map(Monomial::factors).filter(|factor| self[*factor].leaves != 0);
        let mut divisions: Vec<_> = factors.filter_map(|factor| self.as_division(factor)).collect();
        divisions.sort();
        divisions.dedup();
        divisions
    }

    /// A mask of the polynomial's varying factors. Two polynomials whose masks share no bit share no varying factor.
    pub fn signature(&self, polynomial: &Polynomial) -> u64 {
        let factors = polynomial.terms().flat_map(|term| term.0.factors()).filter(|factor| self[*factor].leaves != 0);
        factors.fold(0, |bits, factor| bits | 1 << (factor.0 % 61))
    }

    pub fn leaves_of(&self, monomial: Monomial) -> u64 {
        monomial.factors().fold(0, |leaves, factor| leaves | self[factor].leaves)
    }

    /// The terms that differ between threads or rounds.
    pub fn varying(&self, polynomial: &Polynomial) -> impl Iterator<Item = Monomial> {
        polynomial.terms().map(|term| term.0).filter(|monomial| self.leaves_of(*monomial) != 0)
    }
}
