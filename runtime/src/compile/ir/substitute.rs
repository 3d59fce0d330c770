//! Replaces variables by what they are known to hold, and removes the code that this decides.

use super::fold::on_integers;
use super::{CheckStmt, DataFlow, Expr, Init, Stmt, VarId};
use rustc_hash::FxHashMap;

pub struct Substitution<'a> {
    flow: &'a DataFlow,
    /// Whether a fixed variable with this value is replaced by the value, which must then mean the same everywhere.
    replaces: &'a dyn Fn(&Expr) -> bool,
    known: FxHashMap<VarId, Expr>,
}

impl<'a> Substitution<'a> {
    pub fn new(flow: &'a DataFlow, replaces: &'a dyn Fn(&Expr) -> bool) -> Self {
        Self { flow, replaces, known: FxHashMap::default() }
    }

    /// A substitution that takes the flags of deferred checks as true. The caller has removed their declarations.
    pub fn of_flags(flow: &'a DataFlow, flags: impl IntoIterator<Item = VarId>) -> Self {
        Self { flow, replaces: &|_| false, known: flags.into_iter().map(|flag| (flag, Expr::bool(true))).collect() }
    }

    pub fn apply(&mut self, list: &mut Vec<Stmt>) {
        for stmt in std::mem::take(list) {
            self.statement(stmt, list);
        }
    }

    /// Whether `var` is replaced by `value` from here on.
    fn takes(&mut self, var: VarId, value: &Expr) -> bool {
        let takes = self.flow.is_fixed(var) && (self.replaces)(value);
        self.known.extend(takes.then(|| (var, value.clone())));
        takes
    }

    fn statement(&mut self, mut stmt: Stmt, out: &mut Vec<Stmt>) {
        for expr in stmt.expressions_mut() {
            if let Some(replaced) = expr.replacing(&mut |node| self.known.get(&node.as_var()?).cloned()) {
                *expr = replaced;
            }
        }
        match &mut stmt {
            Stmt::Let(var, Init::Value(value)) if self.takes(*var, value) => return,
            Stmt::Check(CheckStmt { holds, passed, .. }) if holds.as_bool() == Some(true) => {
                return self.known.extend(passed.map(|flag| (flag, Expr::bool(true))));
            }
            Stmt::If { condition, then, otherwise } if condition.as_bool().is_some() => {
                let taken = if condition.as_bool() == Some(true) { then } else { otherwise };
                return std::mem::take(taken).into_iter().for_each(|inner| self.statement(inner, out));
            }
            Stmt::For(counted) => {
                let bounds = counted.first.as_int().zip(counted.limit.as_int());
                let runs =
                    bounds.and_then(|(first, limit)| on_integers(counted.test, counted.limit.scalar(), first, limit));
                if runs == Some(0) {
                    return;
                }
            }
            Stmt::Call(call) => call.parameters.retain(|(var, value)| !self.takes(*var, value)),
            _ => {}
        }
        stmt.bodies_mut().into_iter().for_each(|body| self.apply(body));
        out.push(stmt);
    }
}
