//! Keeps a thread that has failed a deferred check from writing global memory.

use crate::compile::ir::{BinaryOp, DataFlow, Expr, ExprKind, Init, Kernel, Space, Stmt, VarId, walk};
use rustc_hash::FxHashSet;

/// Whether a faulted thread has to skip `stmt`. A write to shared memory needs no guard, since no other thread sees it
/// before the faulted thread has stopped.
pub fn needs_guard(stmt: &Stmt) -> bool {
    let is_global = |place: &Expr| matches!(place.space(), Space::Global | Space::Any);
    match stmt {
        Stmt::Assign { place, .. } => place.as_var().is_none() && is_global(place),
        Stmt::Native { native, arguments, .. } => native.effects.is_atomic && arguments.first().is_none_or(is_global),
        Stmt::If { then, otherwise, .. } => otherwise.is_empty() && matches!(&then[..], [only] if needs_guard(only)),
        _ => matches!(stmt, Stmt::Print { .. }),
    }
}

/// Wraps `stmt` so that it runs only if the thread is `sound`. The result of an atomic that is skipped is 0.
pub fn guard(kernel: &mut Kernel, sound: &Expr, mut stmt: Stmt, out: &mut Vec<Stmt>) {
    let mut copy = None;
    match &mut stmt {
        Stmt::If { condition, .. } => {
            *condition = sound.binary(BinaryOp::And, condition);
            return push_joined(stmt, out);
        }
        Stmt::Native { result: Some(result), .. } => {
            let place = kernel.place(*result);
            kernel.variables[result.0].mutable = true;
            out.push(Stmt::Let(*result, Init::Zero));
            *result = kernel.add_local("old", place.scalar(), false);
            copy = Some(Stmt::Assign { place, value: kernel.place(*result) });
        }
        _ => {}
    }
    let then = [stmt].into_iter().chain(copy).collect();
    push_joined(Stmt::If { condition: sound.clone(), then, otherwise: Vec::new() }, out);
}

/// Pushes a guarded write, under the guard of the stores before it if that is the same. NVRTC makes one wide store of
/// several only if no branch lies between them.
fn push_joined(guarded: Stmt, out: &mut Vec<Stmt>) {
    let is_store = |stmt: &Stmt| matches!(stmt, Stmt::Assign { place, .. } if place.pointee().is_some() && place.space() == Space::Global);
    match (out.last_mut(), guarded) {
        (Some(Stmt::If { condition: earlier, then: stores, otherwise }), Stmt::If { condition, then, .. })
            if *earlier == condition
                && otherwise.is_empty()
                && !condition.reads_memory()
                && stores.iter().all(is_store) =>
        {
            stores.extend(then);
        }
        (_, guarded) => out.push(guarded),
    }
}

/// Finds the stores and atomics that scatter loaded values.
///
/// NVRTC moves the load of the value behind a guard, where it waits for the load of the index. So a faulted thread
/// does not skip such a write, but aims it at the sink.
pub struct Scatters<'a> {
    flow: &'a DataFlow,
    /// The flags of the deferred checks.
    flags: FxHashSet<VarId>,
}

impl<'a> Scatters<'a> {
    pub fn new(flow: &'a DataFlow, body: &[Stmt]) -> Self {
        let mut flags = FxHashSet::default();
        walk::statements(body, &mut |stmt| flags.extend(stmt.declared().filter(|_| matches!(stmt, Stmt::Check(_)))));
        Self { flow, flags }
    }

    /// What replaces `stmt` if it is a scatter behind its checks. A thread that is `sound` has passed those checks.
    pub fn redirected(&self, sound: &Expr, stmt: &Stmt) -> Option<Vec<Stmt>> {
        let Stmt::If { condition, then, otherwise } = stmt else { return None };
        let (write, rest) = then.split_first().filter(|_| self.is_flags(condition))?;
        let aimed = |pointer: &Expr, values: &[Expr]| {
            let mut is_by_data = false;
            pointer.visit(&mut |node| {
                is_by_data |= node.scalar().is_integer() && !node.is_pointer() && self.flow.is_data(node)
            });
            let is_number = pointer.ty().element().is_some_and(|element| element.as_scalar().is_some());
            let gains = is_by_data && is_number && values.iter().any(|value| self.flow.is_data(value));
            (gains && pointer.space() == Space::Global)
                .then(|| sound.select(pointer, &Expr::new(pointer.ty().clone(), ExprKind::Sink)))
        };
        let write = match write {
            Stmt::Assign { place, value } if place.pointee() == Some(place) && !may_update(value) => {
                let place = aimed(&place.address(), std::slice::from_ref(value))?.index(&Expr::usize(0));
                Stmt::Assign { place, value: value.clone() }
            }
            Stmt::Native { native, arguments, result } if native.effects.is_atomic => {
                let (pointer, values) = arguments.split_first()?;
                let arguments = [&[aimed(pointer, values)?], values].concat();
                Stmt::Native { native: native.clone(), arguments, result: *result }
            }
            _ => return None,
        };
        // A faulted thread now gets the result of an atomic on the sink in place of 0. No proof counts on either.
        let gives_the_result = |stmt: &Stmt| matches!(stmt, Stmt::Assign { place, .. } if place.as_var().is_some());
        rest.iter().chain(otherwise).all(gives_the_result).then(|| [&[write], rest].concat())
    }

    fn is_flags(&self, condition: &Expr) -> bool {
        match condition.kind() {
            ExprKind::Binary { op: BinaryOp::And, left, right, .. } => self.is_flags(left) && self.is_flags(right),
            _ => condition.as_var().is_some_and(|var| self.flags.contains(&var)),
        }
    }
}

/// Whether `value` may load the place that it is stored to, as in `x[i] += 1`. Only the store's `if` guards such a load.
fn may_update(value: &Expr) -> bool {
    let mut may_update = false;
    value.loads(&mut |place, _| may_update |= matches!(place.space(), Space::Global | Space::Any));
    may_update
}
