//! Writes out the short loops over shapes, strides and indices, so that each round has its own proof.

use super::{SMALL_ARRAY, constant_arrays};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{
    DataFlow, Expr, ExprKind, For, Init, Jump, Kernel, Location, OptimizationKind, Space, Stmt, Substitution, Type,
    Unroll, VarId, walk,
};
use rustc_hash::FxHashSet;

/// Each pass writes out one level of a nest, from the inside.
const MOST_LEVELS: usize = 3;

pub fn unroll_over_small_arrays(kernel: &mut Kernel) {
    forward_pointers(kernel);
    for _ in 0..MOST_LEVELS {
        let (flow, literals, mut body) =
            (DataFlow::of(kernel), constant_arrays(kernel), std::mem::take(&mut kernel.body));
        let mut unroller = Unroller { at: kernel.at, kernel, flow, literals };
        let has_changed = unroller.list(&mut body);
        kernel.body = body;
        if !has_changed {
            return;
        }
    }
}

/// Whether `place` is a small array in a parameter or in one of the thread's own variables, and holds integers.
fn is_small_array(place: &Expr) -> bool {
    fn has_integers(ty: &Type) -> bool {
        match ty {
            Type::Scalar(scalar) => scalar.is_integer(),
            Type::Struct(layout) => layout.fields.iter().any(|field| has_integers(&field.ty)),
            _ => ty.element().is_some_and(has_integers),
        }
    }
    let is_own = place.owner().is_some() && place.space() == Space::Local;
    is_own && matches!(place.ty(), Type::Array(element, 1..=SMALL_ARRAY) if has_integers(element))
}

/// Makes helpers name a small array itself, where they were given a pointer to it.
fn forward_pointers(kernel: &mut Kernel) {
    let flow = DataFlow::of(kernel);
    let is_forwarded = |pointer: &Expr| {
        let ExprKind::Address(place) = pointer.kind() else { return false };
        let array = if let ExprKind::Index { base, .. } = place.kind() { base } else { place };
        let stays = place.variables().len() == 1;
        (is_small_array(array) || is_small_array(place))
            && stays
            && place.owner().is_some_and(|var| flow.reaches_a_check(var))
    };
    Substitution::new(&flow, &is_forwarded).apply(&mut kernel.body);
}

struct Unroller<'a> {
    kernel: &'a mut Kernel,
    flow: DataFlow,
    literals: FxHashSet<VarId>,
    at: Location,
}

impl Unroller<'_> {
    /// Unrolls the innermost loops that gain by it, and says whether there were any.
    fn list(&mut self, list: &mut [Stmt]) -> bool {
        let mut has_changed = false;
        for stmt in list {
            if let Stmt::Line(at) = stmt {
                self.at = *at;
            }
            let at = self.at;
            if stmt.bodies_mut().into_iter().fold(false, |changed, body| self.list(body) | changed) {
                has_changed = true;
            } else if let Stmt::For(counted) = stmt
                && let Some(unrolled) = self.unrolled(counted)
            {
                self.kernel.note(at, OptimizationKind::UnrolledLoop, "the loop is unrolled for the proof");
                (*stmt, has_changed) = (unrolled, true);
            }
        }
        has_changed
    }

    fn unrolled(&mut self, counted: &For) -> Option<Stmt> {
        let constant_rounds = counted.constant_rounds();
        let steps_by_one = counted.step.as_int() == Some(1) && matches!(counted.test, Lt | Gt);
        let is_candidate = match constant_rounds {
            Some(rounds) => rounds <= SMALL_ARRAY,
            None => steps_by_one && !self.flow.is_data(&counted.first) && !self.flow.is_data(&counted.limit),
        };
        if !is_candidate || counted.unroll == Unroll::Never || !self.kernel.may_copy(&counted.body, 2) {
            return None;
        }
        let longest = self.longest_array(counted, constant_rounds.is_some())?;
        let rounds = constant_rounds.unwrap_or(longest);
        if !self.kernel.may_copy(&counted.body, rounds) {
            return None;
        }

        let (ty, mut body) = (counted.first.scalar(), Vec::new());
        let mut first = counted.first.clone();
        if first.as_word().is_none() {
            let var = self.kernel.add_local("first", ty, false);
            body.push(Stmt::Let(var, Init::Value(std::mem::replace(&mut first, self.kernel.place(var)))));
        }
        // Each round is reached only if the one before it ran, so the counter does not wrap.
        let (op, step) = (if matches!(counted.test, Lt | Le) { Add } else { Sub }, counted.step.as_int()?);
        let counter_in = |round: usize| first.binary(op, &Expr::int(ty, step * round as i128));
        for round in 0..rounds {
            body.extend(self.round(counted, counter_in(round)));
        }
        if constant_rounds.is_none() {
            body.extend(self.remaining_rounds(counted, counter_in(rounds)));
        }
        Some(Stmt::Block { label: counted.label, body })
    }

    /// The length of the longest small array that the counter indexes, of those on which a check depends.
    fn longest_array(&self, counted: &For, has_constant_rounds: bool) -> Option<usize> {
        let mut counters = FxHashSet::from_iter([counted.counter]);
        let follows = |counters: &FxHashSet<VarId>, value: &Expr| {
            !self.flow.is_data(value) && value.variables().iter().any(|var| counters.contains(var))
        };
        walk::statements(&counted.body, &mut |stmt| {
            for (var, value) in stmt.assignments() {
                counters.extend((self.flow.is_fixed(var) && follows(&counters, value)).then_some(var));
            }
        });
        // A local array can be split only if its indices become constants. A parameter need not be split.
        let counts_by_constants = has_constant_rounds || counted.first.as_word().is_some();
        let is_parameter = |var| self.kernel.parameters.iter().any(|parameter| parameter.var == var);
        let mut longest = None;
        walk::expressions(&counted.body, &mut |expr| {
            if let ExprKind::Index { base, index } = expr.kind()
                && let (Type::Array(_, len), Some(var)) = (base.ty(), base.owner())
                && is_small_array(base)
                && self.flow.reaches_a_check(var)
                && !self.literals.contains(&var)
                && !self.flow.is_data(base)
                && follows(&counters, index)
                && (counts_by_constants || is_parameter(var))
            {
                longest = longest.max(Some(*len));
            }
        });
        longest
    }

    /// One round, which leaves the block of the loop's label if the loop has ended by then.
    fn round(&mut self, counted: &For, value: Expr) -> Vec<Stmt> {
        let (label, mut body) = (self.kernel.new_label(), counted.body.clone());
        Jump::Continue(counted.label).replace_in(&mut body, Jump::Break(label));
        let condition = self.kernel.place(counted.counter).binary(counted.test, &counted.limit).not();
        let mut round = vec![
            Stmt::Let(counted.counter, Init::Value(value)),
            Stmt::If { condition, then: vec![Stmt::Break(counted.label)], otherwise: Vec::new() },
            Stmt::Block { label, body },
        ];
        Substitution::new(&self.flow, &|value| value.as_int().is_some()).apply(&mut round);
        self.kernel.copy_of(&round)
    }

    /// The loop from `first` on, for a launch that asks for more rounds than the arrays have elements.
    fn remaining_rounds(&mut self, counted: &For, first: Expr) -> Vec<Stmt> {
        let (label, mut body) = (self.kernel.new_label(), counted.body.clone());
        Jump::Continue(counted.label).replace_in(&mut body, Jump::Continue(label));
        self.kernel.copy_of(&[Stmt::For(For { label, first, body, unroll: Unroll::Never, ..counted.clone() })])
    }
}
