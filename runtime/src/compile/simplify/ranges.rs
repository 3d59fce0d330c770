//! Tests a range that comes from data once, before its loop.
//!
//! `for k in starts[row]..starts[row + 1] { values[k] }` becomes two copies of the loop, and a test that the range lies
//! within `values` picks one. Any test would keep the meaning. It is the prover that drops the checks of the first
//! copy, and the second finds the fault.

use super::branching::make_immediate;
use super::counted::{CountingWhile, Invariants};
use super::cursors::tests_of_cursors;
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::Scalar::U64;
use crate::compile::ir::{
    DataFlow, Expr, ExprKind, For, Init, Kernel, Label, Location, OptimizationKind, Stmt, Unroll, VarId, walk,
};
use rustc_hash::FxHashMap;
use std::slice;

pub fn test_ranges_once(kernel: &mut Kernel) {
    let (flow, mut body) = (DataFlow::of(kernel), std::mem::take(&mut kernel.body));
    Tester { at: kernel.at, kernel, flow }.list(&mut body);
    kernel.body = body;
}

struct Tester<'a> {
    kernel: &'a mut Kernel,
    flow: DataFlow,
    at: Location,
}

/// A loop that counts up by a constant, from either kind of statement.
struct Upwards<'a> {
    label: Label,
    /// The statements that the loop needs before its bounds are evaluated.
    head: &'a [Stmt],
    counter: VarId,
    first: &'a Expr,
    limit: &'a Expr,
    step: i128,
    body: Vec<Stmt>,
    unroll: Unroll,
}

impl Tester<'_> {
    /// Says whether it changed a loop. The loops round such a loop are left, so that the code at most doubles.
    fn list(&mut self, list: &mut Vec<Stmt>) -> bool {
        let mut has_changed = false;
        for mut stmt in std::mem::take(list) {
            if let Stmt::Line(at) = stmt {
                self.at = at;
            }
            let at = self.at;
            let has_inner = stmt.bodies_mut().into_iter().fold(false, |changed, body| self.list(body) | changed);
            match (!has_inner && self.may_have_two_copies(&stmt))
                .then(|| self.of_a_counter(&stmt).or_else(|| self.of_cursors(&stmt)))
                .flatten()
            {
                Some(copies) => {
                    self.kernel.note(at, OptimizationKind::RangeTestedOnce, "the loop's range is tested once");
                    list.extend(copies);
                    has_changed = true;
                }
                None => {
                    list.push(stmt);
                    has_changed |= has_inner;
                }
            }
        }
        has_changed
    }

    fn may_have_two_copies(&self, stmt: &Stmt) -> bool {
        // Threads that take different copies could not meet.
        let mut meets = |stmt: &Stmt| matches!(stmt, Stmt::Native { native, .. } if native.effects.meeting.is_some() || native.effects.is_foreign);
        stmt.is_loop() && self.kernel.may_copy(slice::from_ref(stmt), 2) && !stmt.any(&mut meets)
    }

    fn of_cursors(&mut self, stmt: &Stmt) -> Option<Vec<Stmt>> {
        let Stmt::Loop { label, body } = stmt else { return None };
        let tests = Some(tests_of_cursors(&self.flow, *label, body)).filter(|tests| !tests.is_empty())?;
        let mut seldom = vec![stmt.clone()];
        make_immediate(&self.flow, &mut seldom);
        let (then, otherwise) = (vec![stmt.clone()], self.kernel.copy_of(&seldom));
        Some(vec![Stmt::If { condition: Expr::all_of(&tests), then, otherwise }])
    }

    fn upwards<'s>(&self, stmt: &'s Stmt) -> Option<Upwards<'s>> {
        match stmt {
            Stmt::For(For { label, counter, first, test: Lt, limit, step, body, unroll, .. }) => {
                let (label, counter, step, unroll) = (*label, *counter, step.as_int()?, *unroll);
                let is_fixed = self.flow.is_fixed(counter);
                is_fixed.then(|| Upwards { label, head: &[], counter, first, limit, step, body: body.clone(), unroll })
            }
            Stmt::Loop { label, body: whole } => {
                let CountingWhile { head, counter: first, test: Lt, limit, body, direction: Add, step } =
                    CountingWhile::of(&self.flow, *label, whole)?
                else {
                    return None;
                };
                let (counter, step) = (first.as_var()?, step.as_int().filter(|step| *step > 0)?);
                let body = body.iter().chain(whole.last()).cloned().collect();
                Some(Upwards { label: *label, head, counter, first, limit, step, body, unroll: Unroll::Freely })
            }
            _ => None,
        }
    }

    fn of_a_counter(&mut self, stmt: &Stmt) -> Option<Vec<Stmt>> {
        let upwards = self.upwards(stmt).filter(|it| self.flow.is_data(it.first) || self.flow.is_data(it.limit))?;
        let bounds = self.bounds_in(&upwards);
        let ty = upwards.first.scalar();
        if bounds.is_empty() || upwards.step > ty.range().1 {
            return None;
        }
        let mut out = upwards.head.to_vec();
        let [first, limit] = [("first", upwards.first), ("end", upwards.limit)].map(|(name, value)| {
            if value.as_word().is_some() || value.as_var().is_some_and(|var| self.flow.is_fixed(var)) {
                return value.clone();
            }
            let var = self.kernel.add_local(name, ty, false);
            out.push(Stmt::Let(var, Init::Value(value.clone())));
            self.kernel.place(var)
        });

        let mut tests = Vec::from_iter(ty.is_signed().then(|| limit.binary(Ge, &Expr::int(ty, 0))));
        // The prover learns from each test in turn. So the bounds of the counter come first, also for an index that is a
        // product, from which the prover could not tell them.
        let (wide_limit, last) = (limit.cast(U64), limit.binary(Sub, &Expr::int(ty, 1)));
        let of_counter = bounds.iter().map(|(_, len)| wide_limit.binary(Le, len));
        let is_counter = |index: &Expr| index.as_var().is_some();
        let is_plain = |index: &Expr| is_counter(index) || matches!(index.kind(), ExprKind::Cast(it) if is_counter(it));
        let computed = bounds.iter().filter(|(index, _)| !is_plain(index));
        let of_indices =
            Vec::from_iter(computed.map(|(index, len)| index.with(upwards.counter, &last).binary(Lt, len)));
        // An empty range has no last index. Where none is needed, its threads stay with the others of their warp.
        let has_rounds = first.cast(U64).binary(Lt, &wide_limit);
        let needs_last = !of_indices.is_empty();
        tests.extend(ty.is_signed().then(|| first.binary(Ge, &Expr::int(ty, 0))));
        for test in of_counter.chain(needs_last.then(|| has_rounds.clone())).chain(of_indices) {
            tests.extend((!tests.contains(&test)).then_some(test));
        }
        let mut seldom = stmt.clone();
        match &mut seldom {
            Stmt::For(counted) => counted.unroll = Unroll::Never,
            Stmt::Loop { body, .. } => {
                body.drain(..upwards.head.len());
                // Unlike a `for`, a `while` wraps round.
                tests.extend((upwards.step > 1).then(|| limit.binary(Le, &Expr::int(ty, ty.range().1 - upwards.step))));
            }
            _ => unreachable!("only loops are copied"),
        }
        let mut seldom = vec![seldom];
        make_immediate(&self.flow, &mut seldom);
        let (mut then, otherwise) = (self.usual_copy(upwards, &first, &limit), self.kernel.copy_of(&seldom));
        if !needs_last {
            then = vec![Stmt::If { condition: has_rounds, then, otherwise: Vec::new() }];
        }
        out.push(Stmt::If { condition: Expr::all_of(&tests), then, otherwise });
        Some(out)
    }

    /// The loop with a `usize` counter, which a proof makes an `int`.
    fn usual_copy(&mut self, mut upwards: Upwards, first: &Expr, limit: &Expr) -> Vec<Stmt> {
        let name = self.kernel.variable(upwards.counter).name.clone();
        let counter = self.kernel.add_local(name, U64, false);
        let value = self.kernel.place(counter).cast(first.scalar());
        // The counter of a `while` is still assigned, since the code after the loop may read it.
        walk::statements_mut(&mut upwards.body, &mut |stmt| {
            let is_step = matches!(stmt, Stmt::Assign { place, .. } if place.as_var() == Some(upwards.counter));
            for expr in stmt.expressions_mut().into_iter().skip(is_step.into()) {
                *expr = expr.with(upwards.counter, &value);
            }
        });
        let counted =
            For::new(upwards.label, counter, first.cast(U64), Lt, limit.cast(U64), Expr::int(U64, upwards.step));
        vec![Stmt::For(For { body: upwards.body, unroll: upwards.unroll, ..counted })]
    }

    /// The index and the length of each check in the loop whose index grows with the counter.
    fn bounds_in(&self, upwards: &Upwards) -> Vec<(Expr, Expr)> {
        let invariants = Invariants::of(&self.flow, &upwards.body);
        let stays = |expr: &Expr| invariants.hold(expr) && !expr.mentions(upwards.counter) && expr.is_harmless();
        let (mut values, mut bounds) = (FxHashMap::default(), Vec::new());
        walk::statements(&upwards.body, &mut |stmt| {
            let written_out = |values: &FxHashMap<VarId, Expr>, expr: &Expr| {
                expr.rewritten(&mut |node| values.get(&node.as_var()?).cloned())
            };
            for (var, value) in stmt.assignments().into_iter().filter(|(var, _)| self.flow.is_fixed(*var)) {
                let value = written_out(&values, value);
                values.extend((value.size() <= LARGEST_INDEX).then_some((var, value)));
            }
            if let Stmt::Check(check) = stmt
                && let ExprKind::Binary { op: Lt, left: index, right: len, .. } =
                    written_out(&values, &check.holds).kind()
                && index.scalar() == U64
                && stays(len)
                && grows(index, upwards.counter, &stays)
                && !bounds.contains(&(index.clone(), len.clone()))
            {
                bounds.push((index.clone(), len.clone()));
            }
        });
        bounds
    }
}

/// The most nodes of an index that is tested before its loop.
const LARGEST_INDEX: usize = 24;

/// Whether `index` is the counter, times and plus values that stay.
fn grows(index: &Expr, counter: VarId, stays: &dyn Fn(&Expr) -> bool) -> bool {
    let grows_beside = |a: &Expr, b: &Expr| stays(b) && grows(a, counter, stays);
    match index.kind() {
        ExprKind::Var(var, _) => *var == counter,
        ExprKind::Cast(operand) => {
            operand.scalar().is_integer() && operand.ty().size() <= index.ty().size() && grows(operand, counter, stays)
        }
        ExprKind::Binary { op: Add | Mul, left, right, exact: false } => {
            grows_beside(left, right) || grows_beside(right, left)
        }
        _ => false,
    }
}
