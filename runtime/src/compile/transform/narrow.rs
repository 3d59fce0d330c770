//! Uses a proof: drops the checks that cannot fail, and computes in `int` what fits one.
//!
//! The narrow type is signed, because C may then assume that nothing overflows, which is what lets NVRTC unroll a loop
//! and step a pointer.

use crate::compile::ir::BinaryOp::{self, *};
use crate::compile::ir::Scalar::{I32, U32, U64};
use crate::compile::ir::{
    CallStmt, CheckStmt, Expr, ExprKind, For, Init, Kernel, Numbering, Stmt, StmtId, Type, UnaryOp, VarId, walk,
};
use crate::compile::prove::survey::{Claim, largest_small};
use rustc_hash::FxHashSet;

pub fn variant(kernel: &Kernel, holds: &dyn Fn(Claim) -> bool) -> Kernel {
    let mut variant = kernel.clone();
    let mut given_by_natives = FxHashSet::default();
    walk::statements(&kernel.body, &mut |stmt| {
        if let Stmt::Native { result, .. } = stmt {
            given_by_natives.extend(*result);
        }
    });
    for (index, variable) in variant.variables.iter_mut().enumerate() {
        match VarId(index) {
            var if given_by_natives.contains(&var) => {}
            var if holds(Claim::SmallVariable(var)) => variable.ty = I32.into(),
            var if holds(Claim::WordVariable(var)) => variable.ty = U32.into(),
            _ => {}
        }
    }
    let mut narrower = Narrower {
        variant: &variant,
        holds,
        largest_small: largest_small(kernel),
        numbering: Numbering::of(&kernel.body),
        statement: StmtId::default(),
        loops: 0,
        passed: FxHashSet::default(),
    };
    variant.body = narrower.list(&kernel.body);
    variant
}

struct Narrower<'a> {
    /// The variant so far, which has the new types of the variables.
    variant: &'a Kernel,
    holds: &'a dyn Fn(Claim) -> bool,
    largest_small: i128,
    numbering: Numbering,
    /// The statement that the current expression stands in.
    statement: StmtId,
    /// How many loops are round the statement.
    loops: usize,
    /// The `passed` flags of the deferred checks that were dropped. Each use of one becomes `true`.
    passed: FxHashSet<VarId>,
}

impl Narrower<'_> {
    fn list(&mut self, body: &[Stmt]) -> Vec<Stmt> {
        let mut out = Vec::new();
        for stmt in body {
            let id = self.numbering.enter(stmt);
            self.statement = id;
            self.rewrite(stmt, &mut out);
            self.numbering.leave(id);
        }
        out
    }

    fn repeated(&mut self, body: &[Stmt]) -> Vec<Stmt> {
        self.loops += 1;
        let body = self.list(body);
        self.loops -= 1;
        body
    }

    /// Pushes the rewritten `stmt` to `out`. Its inner lists come last, since rewriting them changes `self.statement`.
    fn rewrite(&mut self, stmt: &Stmt, out: &mut Vec<Stmt>) {
        let all = |values: &[Expr]| values.iter().map(|value| self.typed(value)).collect();
        out.push(match stmt {
            Stmt::Let(var, Init::Value(value)) => Stmt::Let(*var, Init::Value(self.for_variable(*var, value))),
            Stmt::Let(var, Init::List(values)) => Stmt::Let(*var, Init::List(all(values))),
            Stmt::Assign { place, value } => match place.as_var() {
                Some(var) => Stmt::Assign { place: self.variant.place(var), value: self.for_variable(var, value) },
                None => Stmt::Assign { place: self.typed(place), value: self.typed(value) },
            },
            Stmt::If { condition, then, otherwise } => match self.typed(condition) {
                // Each variable has a unique id, so the branch's statements can move to the outer list without a clash.
                condition if condition.as_bool() == Some(true) => return out.extend(self.list(then)),
                condition => Stmt::If { condition, then: self.list(then), otherwise: self.list(otherwise) },
            },
            Stmt::For(counted) if (self.holds)(Claim::NoRound(counted.label)) => return,
            Stmt::For(counted) => Stmt::For(self.counted(counted)),
            Stmt::Loop { label, body } => Stmt::Loop { label: *label, body: self.repeated(body) },
            Stmt::Block { label, body } => Stmt::Block { label: *label, body: self.list(body) },
            Stmt::Call(call) => Stmt::Call(CallStmt {
                parameters: call.parameters.iter().map(|(var, value)| (*var, self.for_variable(*var, value))).collect(),
                results: call.results.clone(),
                body: self.list(&call.body),
                ..*call
            }),
            Stmt::Check(check) if (self.holds)(Claim::Passes(self.statement)) => {
                return self.passed.extend(check.passed);
            }
            Stmt::Check(CheckStmt { holds, passed: Some(passed), .. })
                if (self.holds)(Claim::Repeats(self.statement)) =>
            {
                Stmt::Let(*passed, Init::Value(self.typed(holds)))
            }
            Stmt::Check(check) => Stmt::Check(CheckStmt {
                holds: self.typed(&check.holds),
                values: check.values.iter().map(|value| self.shown(value)).collect(),
                ..*check
            }),
            Stmt::Native { native, arguments, result } => {
                Stmt::Native { native: native.clone(), arguments: all(arguments), result: *result }
            }
            Stmt::Print { site, values } => Stmt::Print { site: *site, values: all(values) },
            _ => stmt.clone(),
        });
    }

    fn counted(&mut self, counted: &For) -> For {
        let is_narrowed = self.variant.variable(counted.counter).ty != *counted.first.ty();
        For {
            first: self.for_variable(counted.counter, &counted.first),
            limit: self.for_variable(counted.counter, &counted.limit),
            step: if is_narrowed {
                self.for_variable(counted.counter, &counted.step)
            } else {
                self.typed(&counted.step)
            },
            exact: counted.exact || is_narrowed || (self.holds)(Claim::ExactLoop(counted.label)),
            starts_at_the_edge: counted.may_lack_room_before() && !(self.holds)(Claim::RoomBefore(counted.label)),
            body: self.repeated(&counted.body),
            ..*counted
        }
    }

    fn for_variable(&self, var: VarId, value: &Expr) -> Expr {
        match self.variant.place(var).scalar() {
            I32 => self.low(value),
            U32 if value.scalar() != U32 => as_unsigned(&self.low(value)),
            _ => self.typed(value),
        }
    }

    /// The cheapest form of `expr`, cast back to the type of `expr`.
    fn typed(&self, expr: &Expr) -> Expr {
        self.cheapest(expr).cast(expr.ty().clone())
    }

    /// The low 32 bits of an integer.
    fn low(&self, expr: &Expr) -> Expr {
        match expr.kind() {
            ExprKind::Cast(operand) if operand.scalar().is_integer() && expr.scalar().size() >= 4 => self.low(operand),
            _ => self.cheapest(expr).cast(I32),
        }
    }

    /// The form of `expr` for a message, which takes a scalar's bits padded with zeros.
    fn shown(&self, expr: &Expr) -> Expr {
        self.word(expr).unwrap_or_else(|| self.typed(expr))
    }

    /// A `usize` expression as a `U32`, if its value is known to fit one.
    fn word(&self, expr: &Expr) -> Option<Expr> {
        let is_word = |expr: &Expr| expr.as_var().map_or(expr.scalar(), |var| self.variant.place(var).scalar()) == U32;
        let fits =
            self.is_small(expr) || is_word(expr) || matches!(expr.kind(), ExprKind::Cast(operand) if is_word(operand));
        (fits && *expr.ty() == U64.into()).then(|| as_unsigned(&self.low(expr)))
    }

    fn is_small(&self, expr: &Expr) -> bool {
        let is_narrowed = |var| self.variant.variable(var).ty == I32.into();
        let fits = expr.as_int().is_some_and(|value| value.abs() <= self.largest_small);
        is_wide_integer(expr)
            && (fits || expr.as_var().is_some_and(is_narrowed) || (self.holds)(Claim::small(self.statement, expr)))
    }

    /// An expression with the value of `expr`. Its type is `I32` or `U32` where the value provably fits and that saves
    /// work.
    fn cheapest(&self, expr: &Expr) -> Expr {
        match expr.kind() {
            _ if (self.holds)(Claim::assumed(self.statement, expr)) => Expr::bool(true),
            ExprKind::Var(var, _) if self.passed.contains(var) => Expr::bool(true),
            ExprKind::Var(var, _) => self.variant.place(*var),
            ExprKind::Binary { op, left, right, exact } => self.binary(expr, *op, left, right, *exact),
            ExprKind::Unary(UnaryOp::Neg, operand) if self.is_small(expr) => self.low(operand).unary(UnaryOp::Neg),
            ExprKind::Cast(operand) if self.is_small(expr) && !operand.scalar().is_float() => self.low(operand),
            // NVRTC widens an `int` that steps through a loop from one step before its start, also where that wraps.
            ExprKind::Cast(operand) if self.loops > 0 && *operand.ty() == I32.into() && is_wide_integer(expr) => {
                self.typed(operand).unary(UnaryOp::Hide).cast(expr.ty().clone())
            }
            ExprKind::Cast(operand) => self.cheapest(operand).cast(expr.ty().clone()),
            ExprKind::Select { condition, then, .. } if (self.holds)(Claim::falls_back(self.statement, expr)) => {
                match self.typed(condition) {
                    passed if passed.as_bool() == Some(true) => self.cheapest(then),
                    passed => self.or_first(&passed, then, (self.holds)(Claim::word_index(self.statement, expr))),
                }
            }
            ExprKind::Select { condition, then, otherwise } if self.is_small(expr) => {
                self.typed(condition).select(&self.low(then), &self.low(otherwise))
            }
            // A constant index is a `usize`, and `Expr::index` would add it to the start of a sub-slice.
            ExprKind::Index { base, index } => {
                let index = if index.as_word().is_some() { index.clone() } else { self.cheapest(index) };
                Expr::new(expr.ty().clone(), ExprKind::Index { base: self.typed(base), index })
            }
            _ => expr.map_operands(|operand| self.typed(operand)),
        }
    }

    /// `place` with each index 0 in a thread that has not `passed` its checks. `are_words` promises that an
    /// index into the slice fits 32 bits if it is in bounds.
    fn or_first(&self, passed: &Expr, place: &Expr, are_words: bool) -> Expr {
        match place.kind() {
            ExprKind::Field { base, position } => self.or_first(passed, base, are_words).field(*position),
            ExprKind::Index { base, index } => {
                let base = if base.is_pointer() { self.typed(base) } else { self.or_first(passed, base, are_words) };
                if matches!((base.ty(), index.as_word()), (Type::Array(_, len), Some(at)) if at < *len as u64) {
                    return base.index(index);
                }
                let index =
                    if are_words && base.is_pointer() { as_unsigned(&self.low(index)) } else { self.cheapest(index) };
                base.index(&passed.select(&index, &Expr::word(index.ty().clone(), 0)))
            }
            _ => unreachable!("a load that falls back starts at a pointer"),
        }
    }

    fn binary(&self, expr: &Expr, op: BinaryOp, left: &Expr, right: &Expr, exact: bool) -> Expr {
        let is_exact = (self.holds)(Claim::exact(self.statement, expr));
        let (is_small, sides_are_small) = (self.is_small(expr), self.is_small(left) && self.is_small(right));
        let narrowed = |exact| self.low(left).binary_with(op, &self.low(right), exact);
        match op {
            Add | Sub | Mul | BitAnd | BitOr | BitXor if is_small => narrowed(sides_are_small),
            // Unsigned division takes fewer instructions.
            Div | Rem if sides_are_small && !expr.scalar().is_signed() => {
                let [left, right] = [left, right].map(|side| as_unsigned(&self.low(side)));
                left.binary_with(op, &right, true).cast(I32)
            }
            Shl | Shr if is_small && is_exact && self.is_small(left) => {
                self.low(left).binary_with(op, &self.cheapest(right), true)
            }
            Shl | Shr => self.typed(left).binary_with(op, &self.cheapest(right), exact || is_exact),
            Div | Rem | RemEuclid | Min | Max | Eq | Ne | Lt | Le | Gt | Ge if sides_are_small => narrowed(false),
            // A negative `i32` is above every small value, as a `u32` and as a `usize`.
            Lt | Le | Gt | Ge if is_widened_int(left) && self.is_small(right) => {
                as_unsigned(&self.low(left)).binary(op, &as_unsigned(&self.low(right)))
            }
            _ => match (op, self.word(left), self.word(right)) {
                (Div | Rem | Min | Max | Eq | Ne | Lt | Le | Gt | Ge, Some(left), Some(right)) => {
                    left.binary(op, &right)
                }
                _ => self.wide(left).binary_with(op, &self.wide(right), exact || is_exact),
            },
        }
    }

    /// Like [`Self::typed`], for 64-bit arithmetic. If NVRTC knows that the upper half is zero, it leaves most of that
    /// arithmetic out.
    fn wide(&self, expr: &Expr) -> Expr {
        let cheapest = self.cheapest(expr);
        let is_narrowed = cheapest.ty() != expr.ty() && !expr.scalar().is_signed();
        if is_narrowed { as_unsigned(&cheapest) } else { cheapest }.cast(expr.ty().clone())
    }
}

fn is_wide_integer(expr: &Expr) -> bool {
    expr.ty().as_scalar().is_some_and(|ty| ty.is_integer() && ty.size() == 8)
}

/// Whether `expr` is an `i32` that is cast to a `usize`.
fn is_widened_int(expr: &Expr) -> bool {
    *expr.ty() == U64.into() && matches!(expr.kind(), ExprKind::Cast(operand) if *operand.ty() == I32.into())
}

/// An `I32` as a `U32`, without a cast there and back.
fn as_unsigned(expr: &Expr) -> Expr {
    match expr.kind() {
        ExprKind::Cast(operand) if *operand.ty() == Type::from(U32) => operand.clone(),
        _ => expr.cast(U32),
    }
}
