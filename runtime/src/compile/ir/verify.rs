//! The check that the IR passes before any C is written.
//!
//! Rust's borrow checker covers only the user's variables. Lowering and the later stages add variables and scopes of
//! their own. Checking the finished IR catches a mistake in any of them.

use super::{Expr, ExprKind, Kernel, Label, Location, Reach, Stmt, Type, VarId};

/// A broken invariant. It is warpsmith's mistake, and the kernel must not run.
#[derive(Clone, Debug, PartialEq)]
pub struct Flaw {
    pub at: Location,
    pub message: String,
}

/// Checks that every variable and label is used within its scope, that no pointer outlives the variable that it points
/// into, and that each assignment is to a mutable variable and has its place's type.
pub fn verify(kernel: &Kernel) -> Result<(), Flaw> {
    let mut verifier = Verifier {
        kernel,
        escapes: Reach::of(kernel).escapes(kernel),
        in_scope: vec![false; kernel.variables.len()],
        labels: Vec::new(),
        at: kernel.at,
    };
    let parameters =
        kernel.parameters.iter().map(|parameter| parameter.var).chain(kernel.derived.iter().map(|(var, _)| *var));
    let arrays = kernel.shared.iter().map(|array| array.var);
    let outside_the_body = parameters.chain(arrays).chain(kernel.constants.iter().map(|constant| constant.var));
    verifier.list(&kernel.body, outside_the_body.collect())
}

struct Verifier<'a> {
    kernel: &'a Kernel,
    escapes: Vec<Option<usize>>,
    in_scope: Vec<bool>,
    /// The targets that a jump from here may have.
    labels: Vec<Label>,
    at: Location,
}

impl Verifier<'_> {
    /// Checks `list`, at whose start the variables `declared` come into scope.
    fn list(&mut self, list: &[Stmt], mut declared: Vec<VarId>) -> Result<(), Flaw> {
        declared.iter().try_for_each(|var| self.declare(*var))?;
        for stmt in list {
            self.statement(stmt)?;
            stmt.declared().into_iter().try_for_each(|var| self.declare(var))?;
            declared.extend(stmt.declared());
        }
        declared.into_iter().for_each(|var| self.in_scope[var.0] = false);
        Ok(())
    }

    fn statement(&mut self, stmt: &Stmt) -> Result<(), Flaw> {
        match stmt {
            Stmt::Line(at) => self.at = *at,
            Stmt::Break(label) | Stmt::Continue(label) if !self.labels.contains(label) => {
                return Err(self.flaw("a jump has no target".into()));
            }
            Stmt::Assign { place, value } => {
                if let Some(var) = place.as_var().filter(|var| !self.kernel.variable(*var).mutable) {
                    return Err(self.flaw_of(var, "is assigned, but other code takes it never to change"));
                }
                if !matches!(place.kind(), ExprKind::Var(..) | ExprKind::Index { .. } | ExprKind::Field { .. }) {
                    return Err(self.flaw("a value that is no place is assigned".into()));
                }
                self.assignable(place, value)?;
            }
            _ => {}
        }
        stmt.assignments().into_iter().try_for_each(|(var, value)| self.assignable(&self.kernel.place(var), value))?;
        let mut out_of_scope = None;
        for expr in stmt.expressions() {
            expr.visit(&mut |node| out_of_scope = out_of_scope.or(node.as_var().filter(|var| !self.in_scope[var.0])));
        }
        if let Some(var) = out_of_scope {
            return Err(self.flaw_of(var, "is used outside its scope"));
        }

        let callers_labels = matches!(stmt, Stmt::Call(_)).then(|| std::mem::take(&mut self.labels));
        let outer_labels = self.labels.len();
        self.labels.extend(stmt.label());
        stmt.bodies().into_iter().try_for_each(|body| self.list(body, stmt.declared_inside()))?;
        self.labels.truncate(outer_labels);
        self.labels.extend(callers_labels.into_iter().flatten());
        Ok(())
    }

    fn declare(&mut self, var: VarId) -> Result<(), Flaw> {
        if std::mem::replace(&mut self.in_scope[var.0], true) {
            return Err(self.flaw_of(var, "is declared twice"));
        }
        match self.escapes[var.0] {
            Some(_) => Err(self.flaw_of(var, "is outlived by a pointer into it")),
            None => Ok(()),
        }
    }

    fn assignable(&self, place: &Expr, value: &Expr) -> Result<(), Flaw> {
        match (place.ty(), value.ty()) {
            (Type::Pointer(wanted, _), Type::Pointer(given, _)) if wanted == given => Ok(()),
            (wanted, given) if wanted == given => Ok(()),
            (wanted, given) => Err(self.flaw(format!("a {wanted:?} is given a {given:?}"))),
        }
    }

    fn flaw_of(&self, var: VarId, problem: &str) -> Flaw {
        self.flaw(format!("`{}` {problem}", self.kernel.variable(var).name))
    }

    fn flaw(&self, problem: String) -> Flaw {
        let message = format!("warpsmith's check of its own output failed, so please report this as a bug: {problem}");
        Flaw { at: self.at, message }
    }
}
