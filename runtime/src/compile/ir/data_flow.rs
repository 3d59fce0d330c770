//! What the values of each variable are made from. The analysis ignores the order of the statements.

use super::{ConstantContents, Expr, ExprKind, Init, Kernel, Space, Stmt, VarId, walk};
use rustc_hash::FxHashSet;

/// It describes a kernel as it was. Of a variable that is added later, it assumes the worst.
pub struct DataFlow {
    variables: Vec<Flow>,
}

#[derive(Clone, Default)]
struct Flow {
    /// The value that the declaration gives.
    first_value: Option<Expr>,
    is_assigned: bool,
    is_borrowed: bool,
    is_data: bool,
    reaches_a_check: bool,
    /// The variables that this one is computed from.
    sources: Vec<VarId>,
}

impl DataFlow {
    pub fn of(kernel: &Kernel) -> Self {
        let mut flows = vec![Flow::default(); kernel.variables.len()];
        let is_table = |contents: &ConstantContents| matches!(contents, ConstantContents::Table(_));
        let mut data = Vec::from_iter(kernel.constants.iter().filter(|it| !is_table(&it.contents)).map(|it| it.var));
        let mut checked = Vec::new();
        walk::statements(&kernel.body, &mut |stmt| {
            let mut feed = |var: VarId, value: &Expr| {
                flows[var.0].sources.extend(value.variables());
                data.extend(value.reads_memory().then_some(var));
            };
            match stmt {
                Stmt::Let(var, _) => stmt.expressions().into_iter().for_each(|value| feed(*var, value)),
                Stmt::For(counted) => stmt.expressions().into_iter().for_each(|bound| feed(counted.counter, bound)),
                Stmt::Call(call) => call.parameters.iter().for_each(|(var, value)| feed(*var, value)),
                Stmt::Assign { place, value } => {
                    if let Some(var) = place.owner() {
                        feed(var, value);
                        flows[var.0].is_assigned = true;
                    }
                }
                Stmt::Native { arguments, result, .. } => {
                    let filled = arguments.iter().filter(|it| it.is_pointer() && it.space() == Space::Local);
                    data.extend(filled.flat_map(Expr::roots).chain(*result));
                }
                Stmt::Check(check) => checked.extend(check.holds.variables()),
                _ => {}
            }
            match stmt {
                Stmt::Let(var, Init::Value(value)) => flows[var.0].first_value = Some(value.clone()),
                Stmt::Call(call) => {
                    call.parameters.iter().for_each(|(var, value)| flows[var.0].first_value = Some(value.clone()))
                }
                _ => {}
            }
        });
        walk::expressions(&kernel.body, &mut |expr| {
            if let ExprKind::Address(place) = expr.kind() {
                place.owner().into_iter().for_each(|var| flows[var.0].is_borrowed = true);
            }
        });

        let mut users = vec![Vec::new(); flows.len()];
        for (user, flow) in flows.iter().enumerate() {
            flow.sources.iter().for_each(|source| users[source.0].push(VarId(user)));
        }
        closure(data, |var| &users[var.0]).into_iter().for_each(|var| flows[var.0].is_data = true);
        closure(checked, |var| &flows[var.0].sources).into_iter().for_each(|var| flows[var.0].reaches_a_check = true);
        Self { variables: flows }
    }

    /// Whether the variable keeps the value of its declaration, and has no pointer to it.
    pub fn is_fixed(&self, var: VarId) -> bool {
        self.variables.get(var.0).is_some_and(|flow| !flow.is_assigned && !flow.is_borrowed)
    }

    /// Whether a pointer into the variable is made.
    pub fn is_borrowed(&self, var: VarId) -> bool {
        self.variables.get(var.0).is_none_or(|flow| flow.is_borrowed)
    }

    /// The value of a fixed variable, as of its declaration.
    pub fn definition(&self, var: VarId) -> Option<&Expr> {
        self.variables.get(var.0)?.first_value.as_ref().filter(|_| self.is_fixed(var))
    }

    /// The variable from which a pointer was first derived, as far as fixed variables show it.
    pub fn origin(&self, pointer: &Expr) -> Option<VarId> {
        let first = pointer.root().filter(|_| pointer.is_pointer());
        std::iter::successors(first, |var| self.definition(*var).filter(|it| it.is_pointer())?.root()).last()
    }

    /// Whether the value is computed from what memory holds, or from what another thread gives.
    pub fn is_data(&self, value: &Expr) -> bool {
        value.reads_memory()
            || value.variables().iter().any(|var| self.variables.get(var.0).is_none_or(|it| it.is_data))
    }

    /// Whether the condition of some check is computed from the variable.
    pub fn reaches_a_check(&self, var: VarId) -> bool {
        self.variables.get(var.0).is_some_and(|flow| flow.reaches_a_check)
    }
}

/// The variables in `pending`, and all that `next` leads to from them.
fn closure<'a>(mut pending: Vec<VarId>, next: impl Fn(VarId) -> &'a [VarId]) -> FxHashSet<VarId> {
    let mut found = FxHashSet::default();
    while let Some(var) = pending.pop() {
        if found.insert(var) {
            pending.extend(next(var));
        }
    }
    found
}
