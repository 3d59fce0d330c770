//! Turns expressions into symbolic values, and states the `Small`, `Exact` and `Assumed` claims of each node.

use super::variables::{always_matters, integer_type, operand_that_matters};
use super::{Claim, Surveyor};
use crate::compile::ir::BinaryOp::{self, *};
use crate::compile::ir::{Expr, ExprKind, Scalar, Space, Special, Type, UnaryOp};
use crate::compile::prove::numeric::{ClaimId, LaunchNumber, Op, Range, Reg};
use crate::compile::prove::symbolic::{ChoiceArm, Definition, Dependence, Key, ValueId};

/// The longest array in a parameter whose elements are followed at an index that is no constant.
const MOST_ELEMENTS: usize = 16;

/// An index into an array of `len` elements of `size` bytes.
struct Element {
    value: ValueId,
    len: usize,
    size: usize,
}

impl Surveyor<'_> {
    /// Visits an expression whose own value is not followed, to find the operands that are, such as its indices.
    pub(super) fn scan(&mut self, expr: &Expr) {
        if always_matters(expr) {
            self.value(expr);
            return;
        }
        if integer_type(expr).is_some() {
            for claim in [Claim::small, Claim::exact, Claim::assumed] {
                self.claims.deny(claim(self.statement, expr));
            }
        }
        match expr.kind() {
            ExprKind::Select { condition, then, otherwise } => {
                self.claim_fallback(expr);
                let flag = self.value(condition);
                self.under(condition, flag, true, |this| this.scan(then));
                self.under(condition, flag, false, |this| this.scan(otherwise));
            }
            _ => {
                let special = operand_that_matters(expr);
                for (position, operand) in expr.operands().into_iter().enumerate() {
                    if special == Some(position) {
                        self.value(operand);
                    } else {
                        self.scan(operand);
                    }
                }
            }
        }
    }

    /// The value of an integer or a `bool`.
    pub(super) fn value(&mut self, expr: &Expr) -> ValueId {
        let ty = expr.scalar();
        let value = self.evaluate(expr, ty);
        if expr.as_word().is_none() && self.states_claims {
            let range = self.knowledge.range(value);
            self.claim_small(Claim::small(self.statement, expr), ty, range);
            match Claim::assumed(self.statement, expr) {
                claim if ty == Scalar::Bool && self.knowledge.is_assumed(value) => self.claim_always(claim),
                claim if ty == Scalar::Bool => self.claims.deny(claim),
                _ => {}
            }
        }
        value
    }

    /// The range of an expression that is no part of the kernel. Claims about its nodes would only split proofs.
    pub(super) fn unclaimed_range(&mut self, expr: &Expr) -> Reg {
        self.states_claims = false;
        let value = self.evaluate(expr, expr.scalar());
        self.states_claims = true;
        self.knowledge.range(value)
    }

    pub(super) fn claim(&mut self, claim: Claim, range: Reg, bounds: Range) -> ClaimId {
        let bounds = self.knowledge.code.constant(bounds);
        let id = self.knowledge.code.claim(self.knowledge.reach, range, bounds);
        self.claims.require(claim, id);
        id
    }

    /// States a claim that holds in every launch.
    pub(super) fn claim_always(&mut self, claim: Claim) {
        let always = self.knowledge.code.number(1);
        self.claim(claim, always, Range::TRUE);
    }

    pub(super) fn claim_small(&mut self, claim: Claim, ty: Scalar, range: Reg) {
        if ty.size() == 8 {
            self.claim(claim, range, Range::of(ty).clip(-self.largest_small, self.largest_small));
        }
    }

    /// Whether `condition` only asks if deferred checks passed. Such a condition guards a single access, so assuming it
    /// would waste work.
    pub(super) fn is_passed_flag(&self, condition: &Expr) -> bool {
        match condition.kind() {
            ExprKind::Binary { op: And, left, right, .. } => self.is_passed_flag(left) && self.is_passed_flag(right),
            _ => condition.as_var().is_some_and(|var| self.passed.contains(&var)),
        }
    }

    /// Runs `inside` under the assumption that `condition`, whose value is `flag`, equals `truth`.
    fn under<T>(&mut self, condition: &Expr, flag: ValueId, truth: bool, inside: impl FnOnce(&mut Self) -> T) -> T {
        if self.is_passed_flag(condition) {
            return inside(self);
        }
        let mark = self.knowledge.mark();
        self.knowledge.assume((flag, truth));
        let result = inside(self);
        self.knowledge.restore(mark);
        result
    }

    fn evaluate(&mut self, expr: &Expr, ty: Scalar) -> ValueId {
        match expr.kind() {
            ExprKind::Const { word, .. } => self.knowledge.values.constant(ty, ty.integer(*word)),
            ExprKind::Var(var, _) => self.variables.value(*var).unwrap_or_else(|| self.knowledge.unknown(ty)),
            ExprKind::Special { register: special, axis } => self.special(*special, *axis),
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand);
                let values = &mut self.knowledge.values;
                let from = values.constant(ty, if *op == UnaryOp::Neg { 0 } else { ty.range().0 + ty.range().1 });
                let zero = values.constant(ty, 0);
                if ty == Scalar::Bool { values.binary(Eq, operand, zero) } else { values.binary(Sub, from, operand) }
            }
            ExprKind::Binary { op: And, left, right, .. } => self.select(left, right, &Expr::bool(false)),
            ExprKind::Binary { op: Or, left, right, .. } => self.select(left, &Expr::bool(true), right),
            ExprKind::Binary { op, left, right, .. } if integer_type(left).is_some() => {
                let (a, b) = (self.value(left), self.value(right));
                self.binary(expr, *op, a, b)
            }
            ExprKind::Cast(operand) if integer_type(operand).is_some() && ty != Scalar::Bool => {
                let operand = self.value(operand);
                self.knowledge.values.computed(ty, Definition::Cast(operand))
            }
            ExprKind::Select { condition, then, .. } if self.claim_fallback(expr) => {
                let (when, value) = (self.value(condition), self.value(then));
                let anything = |this: &mut Self| this.knowledge.code.bounds(ty);
                let otherwise = self.named_leaf(Key::Fallback(value), ty, Dependence::Data, anything);
                self.knowledge.values.computed(ty, Definition::Likely { when, value, otherwise })
            }
            ExprKind::Select { condition, then, otherwise } => self.select(condition, then, otherwise),
            ExprKind::Index { .. } | ExprKind::Field { .. } => self.load(expr, ty),
            kind => {
                if let ExprKind::Native(native, arguments) = kind
                    && let Some(op) = native.meaning
                {
                    let operand = self.value(&arguments[0]);
                    return self.knowledge.values.computed(ty, Definition::Bits(op, operand));
                }
                expr.operands().into_iter().for_each(|operand| self.scan(operand));
                self.knowledge.unknown(ty)
            }
        }
    }

    fn binary(&mut self, expr: &Expr, op: BinaryOp, a: ValueId, b: ValueId) -> ValueId {
        let (ty, claim) = (expr.scalar(), Claim::exact(self.statement, expr));
        if ty == Scalar::Bool && matches!(op, BitAnd | BitOr) {
            let decided = self.knowledge.values.constant(ty, (op == BitOr).into());
            return if op == BitAnd { self.choose(a, b, decided) } else { self.choose(a, decided, b) };
        }
        let value = self.knowledge.values.binary(op, a, b);
        match op {
            _ if !self.states_claims => {}
            Add | Sub | Mul if matches!(ty, Scalar::I32 | Scalar::I64) => {
                let unwrapped = self.knowledge.known(value).unwrapped;
                self.claim(claim, unwrapped, Range::of(ty));
            }
            Shl | Shr => {
                self.shifting_leaves |= self.knowledge.values[b].leaves;
                let distance = self.knowledge.range(b);
                self.claim(claim, distance, Range::between(0, (ty.bits().min(32) - 1).into()));
            }
            _ => {}
        }
        value
    }

    fn select(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> ValueId {
        let flag = self.value(condition);
        let first = self.under(condition, flag, true, |this| this.value(then));
        if self.is_passed_flag(condition) && otherwise.as_int() == Some(0) {
            let zero = self.value(otherwise);
            return self
                .knowledge
                .values
                .computed(then.scalar(), Definition::Likely { when: flag, value: first, otherwise: zero });
        }
        let second = self.under(condition, flag, false, |this| this.value(otherwise));
        self.choose(flag, first, second)
    }

    fn choose(&mut self, flag: ValueId, then: ValueId, otherwise: ValueId) -> ValueId {
        let ty = self.knowledge.values[then].ty;
        let arms = [(true, then), (false, otherwise)]
            .map(|(truth, value)| ChoiceArm { conditions: vec![(flag, truth)], value });
        let bounds = self.knowledge.code.bounds(ty);
        self.knowledge.values.computed(ty, Definition::Choice { arms: arms.into(), range: bounds })
    }

    fn special(&mut self, special: Special, axis: usize) -> ValueId {
        match special {
            Special::GridDim => self.input(LaunchNumber::GridDim(axis), Scalar::U32, Dependence::Launch),
            Special::BlockIdx => self.input(LaunchNumber::BlockIdx(axis), Scalar::U32, Dependence::Thread),
            Special::ThreadIdx => {
                let range = self.knowledge.code.constant(Range::between(0, i128::from(self.kernel.block[axis]) - 1));
                self.named_leaf(Key::ThreadIdx(axis), Scalar::U32, Dependence::Thread, |_| range)
            }
        }
    }

    pub(super) fn parameter(&mut self, index: usize, offset: usize, ty: Scalar) -> ValueId {
        self.input(LaunchNumber::Parameter { index, offset, ty }, ty, Dependence::Launch)
    }

    fn input(&mut self, input: LaunchNumber, ty: Scalar, dependence: Dependence) -> ValueId {
        self.named_leaf(Key::Input(input), ty, dependence, |this| this.knowledge.code.input(input))
    }

    fn named_leaf(
        &mut self,
        key: Key,
        ty: Scalar,
        dependence: Dependence,
        range: impl FnOnce(&mut Self) -> Reg,
    ) -> ValueId {
        self.knowledge.values.find(&key).unwrap_or_else(|| {
            let range = range(self);
            let leaf = self.knowledge.values.leaf(ty, range, dependence);
            self.knowledge.values.name(key, leaf)
        })
    }

    /// The range of those elements of an array in a parameter that the index may pick.
    fn range_of_elements(&mut self, parameter: usize, offset: usize, ty: Scalar, index: &Element) -> Reg {
        let positions = self.knowledge.range(index.value);
        (0..index.len).fold(self.knowledge.code.constant(Range::EMPTY), |all, position| {
            let value = self.parameter(parameter, offset + position * index.size, ty);
            let (range, code) = (self.knowledge.range(value), &mut self.knowledge.code);
            let position = code.number(position as i128);
            let is_picked = code.step(Op::Meet, positions, position);
            let picked = code.step(Op::When, is_picked, range);
            code.step(Op::Join, all, picked)
        })
    }

    fn load(&mut self, place: &Expr, ty: Scalar) -> ValueId {
        let (mut base, mut path, mut offset) = (place, Vec::new(), Some(0));
        let mut varying = Vec::new();
        loop {
            match (base.kind(), base.operands().first().map(|outer| outer.ty())) {
                (ExprKind::Index { base: outer, index }, Some(outer_type)) => {
                    let (value, size) = (self.value(index), base.ty().size());
                    path.push(value);
                    match (outer_type, index.as_int()) {
                        (Type::Array(_, len), Some(at)) if (0..*len as i128).contains(&at) => {
                            offset = offset.map(|offset| offset + at as usize * size)
                        }
                        (&Type::Array(_, len @ 1..=MOST_ELEMENTS), None) => varying.push(Element { value, len, size }),
                        _ => offset = None,
                    }
                    base = outer;
                }
                (ExprKind::Field { base: outer, position }, Some(Type::Struct(layout))) => {
                    path.push(self.knowledge.values.constant(Scalar::U64, *position as i128));
                    offset = offset.map(|offset| offset + layout.fields[*position].offset);
                    base = outer;
                }
                _ => break,
            }
        }
        let Some(var) = base.as_var() else {
            self.scan(base);
            return self.knowledge.unknown(ty);
        };
        let parameter = self.kernel.parameters.iter().position(|parameter| parameter.var == var);
        match (parameter.zip(offset), &varying[..]) {
            (Some((index, offset)), []) => return self.parameter(index, offset, ty),
            (Some((index, offset)), [element]) => {
                let dependence = self.knowledge.values.dependence_of(element.value);
                let range = self.range_of_elements(index, offset, ty, element);
                return self.knowledge.values.leaf(ty, range, dependence);
            }
            _ => {}
        }
        let is_pointer = matches!(base.ty(), Type::Pointer(..));
        let is_read_only = matches!(base.space(), Space::ReadOnly | Space::Constant);
        let is_fixed = if is_pointer { is_read_only && !self.variables.is_written(var) } else { is_read_only };
        let contents = self.contents.get(&var).copied();
        let range = |this: &mut Self| match this.tables.range(place) {
            Some(range) => this.knowledge.code.constant(range),
            None => contents.unwrap_or(this.knowledge.code.bounds(ty)),
        };
        if is_fixed || contents.is_some() {
            return self.named_leaf(Key::Load { var, path }, ty, Dependence::Data, range);
        }
        let range = range(self);
        self.knowledge.values.leaf(ty, range, Dependence::Data)
    }
}
