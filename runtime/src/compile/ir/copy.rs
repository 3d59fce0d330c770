//! Copies of statements, for transforms that need a piece of code twice.

use super::{Expr, Kernel, Label, Stmt, Type, VarId, walk};
use rustc_hash::FxHashMap;

/// The most statements that a transform may copy at once. NVRTC's time grows faster than the code.
const MOST_COPIED: usize = 400;
/// Each copy declares its own arrays, and the launch has counted local memory without the copies.
const MOST_COPIED_BYTES: usize = 256;

impl Kernel {
    /// Whether `times` copies of `body` are small enough.
    pub fn may_copy(&self, body: &[Stmt], times: usize) -> bool {
        let mut room = MOST_COPIED / times.max(1);
        let is_large = |ty: &Type| ty.size() > MOST_COPIED_BYTES;
        !walk::holds_any(body, |stmt| {
            room = room.saturating_sub(usize::from(!matches!(stmt, Stmt::Line(_))));
            room == 0 || stmt.declared().is_some_and(|var| is_large(&self.variable(var).ty))
        })
    }

    /// A copy of `body` in which all that it declares, variables and labels, is new. Checks keep their sites.
    pub fn copy_of(&mut self, body: &[Stmt]) -> Vec<Stmt> {
        let (mut variables, mut labels) = (FxHashMap::default(), FxHashMap::default());
        walk::statements(body, &mut |stmt| {
            for var in stmt.declared().into_iter().chain(stmt.declared_inside()) {
                variables.insert(var, self.add_variable(self.variable(var).clone()));
            }
            labels.extend(stmt.label().map(|label| (label, self.new_label())));
        });
        let mut copy = body.to_vec();
        self.rename(&mut copy, &variables, &labels);
        copy
    }

    /// Replaces variables and labels in `body`, where they are declared and where they are used.
    pub fn rename(&self, body: &mut [Stmt], variables: &FxHashMap<VarId, VarId>, labels: &FxHashMap<Label, Label>) {
        let rename = |var: &mut VarId| *var = variables.get(var).copied().unwrap_or(*var);
        let relabel = |label: &mut Label| *label = labels.get(label).copied().unwrap_or(*label);
        walk::statements_mut(body, &mut |stmt| match stmt {
            Stmt::Let(var, _) => rename(var),
            Stmt::Native { result, .. } => result.iter_mut().for_each(rename),
            Stmt::Check(check) => check.passed.iter_mut().for_each(rename),
            Stmt::For(counted) => {
                rename(&mut counted.counter);
                relabel(&mut counted.label);
            }
            Stmt::Call(call) => {
                call.parameters.iter_mut().map(|(var, _)| var).chain(&mut call.results).for_each(rename);
                relabel(&mut call.label);
            }
            Stmt::Loop { label, .. } | Stmt::Block { label, .. } | Stmt::Break(label) | Stmt::Continue(label) => {
                relabel(label)
            }
            _ => {}
        });
        walk::replace_expressions(body, &mut |expr: &Expr| Some(self.place(*variables.get(&expr.as_var()?)?)));
    }
}
