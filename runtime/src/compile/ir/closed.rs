//! Follows a body in order, and knows which values are formulas over the kernel's parameters and a thread's position.

use super::{DataFlow, Expr, ExprKind, Init, Jump, Kernel, Stmt, VarId, walk};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most nodes that a closed form has.
const LARGEST: usize = 120;

/// The *closed form* of an expression has its value, but mentions no variable other than the kernel's parameters, and
/// loads no memory. So it means the same anywhere in the kernel, though it may be evaluated only where its operations
/// are defined.
pub struct ClosedForms<'a> {
    flow: &'a DataFlow,
    parameters: FxHashSet<VarId>,
    known: FxHashMap<VarId, Expr>,
    /// The variables that were given a closed form, in order.
    log: Vec<VarId>,
}

impl<'a> ClosedForms<'a> {
    /// Calls `visit` with each statement of `body`, the outer ones first, and with what is known just before it.
    pub fn follow(kernel: &Kernel, flow: &'a DataFlow, body: &mut [Stmt], visit: &mut impl FnMut(&mut Stmt, &Self)) {
        let parameters = kernel.parameters.iter().map(|parameter| parameter.var).collect();
        Self { flow, parameters, known: FxHashMap::default(), log: Vec::new() }.list(body, visit);
    }

    pub fn of(&self, expr: &Expr) -> Option<Expr> {
        match expr.kind() {
            ExprKind::Var(var, _) if self.parameters.contains(var) => Some(expr.clone()),
            ExprKind::Var(var, _) => self.known.get(var).cloned(),
            ExprKind::Address(place) => Some(self.of_place(place)?.address()),
            ExprKind::Index { .. } | ExprKind::Field { .. } => {
                self.of_place(expr).filter(|place| place.owner().is_some())
            }
            ExprKind::Faulted | ExprKind::Sink => None,
            _ => {
                let operands = expr.operands().into_iter().map(|operand| self.of(operand));
                let mut operands = operands.collect::<Option<Vec<_>>>()?.into_iter();
                Some(expr.map_operands(|old| operands.next().unwrap_or_else(|| old.clone())))
            }
        }
        .filter(|closed| closed.size() <= LARGEST)
    }

    /// The same place, with closed forms for the pointers and indices on the way to it.
    pub fn of_place(&self, place: &Expr) -> Option<Expr> {
        match place.kind() {
            ExprKind::Index { base, index } if base.is_pointer() => Some(self.of(base)?.index(&self.of(index)?)),
            ExprKind::Index { base, index } => Some(self.of_place(base)?.index(&self.of(index)?)),
            ExprKind::Field { base, position } => Some(self.of_place(base)?.field(*position)),
            _ => place.as_var().filter(|var| self.parameters.contains(var)).map(|_| place.clone()),
        }
    }

    fn list(&mut self, list: &mut [Stmt], visit: &mut impl FnMut(&mut Stmt, &Self)) {
        for stmt in list {
            if stmt.is_loop() {
                walk::assigned_variables(std::slice::from_ref(stmt)).iter().for_each(|var| _ = self.known.remove(var));
            }
            let given = Vec::from_iter(stmt.assignments().into_iter().map(|(var, value)| (var, self.of(value))));
            visit(stmt, self);
            given.into_iter().for_each(|(var, value)| self.set(var, value));
            if let Stmt::Let(var, Init::Zero | Init::Later) = stmt {
                self.known.remove(var);
            }
            let runs_through = runs_through(stmt);
            for body in stmt.bodies_mut() {
                let mark = self.log.len();
                self.list(body, visit);
                if !runs_through {
                    self.log.drain(mark..).for_each(|var| _ = self.known.remove(&var));
                }
            }
        }
    }

    fn set(&mut self, var: VarId, value: Option<Expr>) {
        match value.filter(|value| value.ty().element().is_none() || value.is_pointer()) {
            Some(value) if !self.flow.is_borrowed(var) => {
                self.known.insert(var, value);
                self.log.push(var);
            }
            _ => _ = self.known.remove(&var),
        }
    }
}

/// Whether each thread that gets past `stmt` has run its whole body once.
fn runs_through(stmt: &Stmt) -> bool {
    let (Stmt::Block { label, body } | Stmt::Call(super::CallStmt { label, body, .. })) = stmt else { return false };
    let leave = Jump::Break(*label);
    let before_the_end = body.split_last().filter(|(last, _)| Jump::of(last) == Some(leave));
    !leave.occurs_in(before_the_end.map_or(&body[..], |(_, rest)| rest))
}
