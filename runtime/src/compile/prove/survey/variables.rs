//! Which variables the survey follows, and what they hold at one point.
//!
//! Only integers that bear on an index, a condition or a division are followed. Following a seed or a factor that only
//! flows into the data would make more variants, and none of them faster.

use crate::compile::ir::{BinaryOp, Expr, ExprKind, Init, Kernel, Scalar, Space, Stmt, Type, VarId, walk};
use crate::compile::prove::symbolic::ValueId;

pub fn integer_type(expr: &Expr) -> Option<Scalar> {
    expr.ty().as_scalar().filter(|ty| !ty.is_float())
}

/// Whether `expr` compares or divides integers, so that its operands are followed wherever its result goes.
pub fn always_matters(expr: &Expr) -> bool {
    let ExprKind::Binary { op, left, .. } = expr.kind() else { return false };
    let decides = op.is_comparison() || matches!(op, BinaryOp::And | BinaryOp::Or);
    integer_type(left).is_some() && (decides || matches!(op, BinaryOp::Div | BinaryOp::Rem | BinaryOp::RemEuclid))
}

/// The position of the operand that is followed even if `expr` itself is not: a condition, an index, or an integer that
/// is cast to a float.
pub fn operand_that_matters(expr: &Expr) -> Option<usize> {
    match expr.kind() {
        ExprKind::Select { .. } => Some(0),
        ExprKind::Index { .. } => Some(1),
        ExprKind::Cast(operand) if integer_type(expr).is_none() && integer_type(operand).is_some() => Some(0),
        _ => None,
    }
}

pub struct Variables {
    tracked: Vec<bool>,
    /// For each variable, whether anything may change it after its declaration.
    written: Vec<bool>,
    contents: Vec<Content>,
    /// Every change on the way to this point, in order.
    changes: Vec<Change>,
    /// For each variable, the position of its latest change.
    latest_changes: Vec<Option<usize>>,
    /// One for each jump target around this point, the innermost last.
    watches: Vec<Watch>,
}

struct Change {
    var: VarId,
    before: Content,
    /// The position of the variable's previous change.
    previous: Option<usize>,
}

impl Change {
    /// Whether this is the first change since `mark` of a variable that was declared by then.
    fn is_first_since(&self, mark: usize) -> bool {
        self.before != Content::Undeclared && self.previous < Some(mark)
    }
}

/// Keeps the answer of [`Variables::assigned_since`] up to date for one mark. Without it, each of many jumps to one
/// target would search all changes since the target's start.
struct Watch {
    mark: usize,
    assigned: Vec<VarId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Undeclared,
    Unassigned,
    Holds(ValueId),
}

impl Variables {
    pub fn of(kernel: &Kernel) -> Self {
        let count = kernel.variables.len();
        let (mut written, mut escapes) = (vec![false; count], vec![false; count]);
        let is_pointer = |var: VarId| matches!(kernel.variable(var).ty, Type::Pointer(..));
        walk::statements(&kernel.body, &mut |stmt| {
            if let Stmt::Assign { place, .. } = stmt {
                let root = place.root().filter(|root| place.as_var().is_some() || !is_pointer(*root));
                root.into_iter().for_each(|root| written[root.0] = true);
            }
        });
        walk::expressions(&kernel.body, &mut |expr| {
            if let (ExprKind::Address(_), Some(root)) = (expr.kind(), expr.root().filter(|root| !is_pointer(*root))) {
                (written[root.0], escapes[root.0]) = (true, true);
            }
        });
        let mut tracked = that_matter(kernel);
        for (index, variable) in kernel.variables.iter().enumerate() {
            let is_integer = variable.ty.as_scalar().is_some_and(|ty| !ty.is_float());
            tracked[index] &= is_integer && variable.space == Space::Local && !escapes[index];
        }
        Self {
            tracked,
            written,
            contents: vec![Content::Undeclared; count],
            changes: Vec::new(),
            latest_changes: vec![None; count],
            watches: Vec::new(),
        }
    }

    pub fn is_tracked(&self, var: VarId) -> bool {
        self.tracked[var.0]
    }

    pub fn is_written(&self, var: VarId) -> bool {
        self.written[var.0]
    }

    pub fn content(&self, var: VarId) -> Content {
        self.contents[var.0]
    }

    pub fn value(&self, var: VarId) -> Option<ValueId> {
        if let Content::Holds(value) = self.content(var) { Some(value) } else { None }
    }

    pub fn set(&mut self, var: VarId, content: Content) {
        let before = std::mem::replace(&mut self.contents[var.0], content);
        let change = Change { var, before, previous: self.latest_changes[var.0].replace(self.changes.len()) };
        watching(&mut self.watches, &change).for_each(|watch| watch.assigned.push(var));
        self.changes.push(change);
    }

    pub fn mark(&self) -> usize {
        self.changes.len()
    }

    pub fn restore(&mut self, mark: usize) {
        debug_assert!(self.watches.last().is_none_or(|watch| watch.mark <= mark), "a watch ends before its mark");
        for change in self.changes.drain(mark..).rev() {
            self.contents[change.var.0] = change.before;
            self.latest_changes[change.var.0] = change.previous;
            watching(&mut self.watches, &change).for_each(|watch| _ = watch.assigned.pop());
        }
    }

    /// Makes [`Self::assigned_since`] cheap for the current mark, until [`Self::end_watch`].
    pub fn start_watch(&mut self) {
        self.watches.push(Watch { mark: self.mark(), assigned: Vec::new() });
    }

    pub fn end_watch(&mut self) {
        self.watches.pop();
    }

    /// The variables that were declared at `mark` and have been assigned since, in order.
    pub fn assigned_since(&self, mark: usize) -> Vec<VarId> {
        let mut assigned = match self.watches.binary_search_by_key(&mark, |watch| watch.mark) {
            Ok(position) => self.watches[position].assigned.clone(),
            Err(_) => self.changes[mark..].iter().filter(|it| it.is_first_since(mark)).map(|it| it.var).collect(),
        };
        assigned.sort();
        assigned
    }
}

/// The watches for which `change` is the first change of its variable.
fn watching<'a>(watches: &'a mut [Watch], change: &Change) -> impl Iterator<Item = &'a mut Watch> {
    watches.iter_mut().rev().take_while(|watch| change.is_first_since(watch.mark))
}

fn that_matter(kernel: &Kernel) -> Vec<bool> {
    let mut sources: Vec<Vec<&Expr>> = vec![Vec::new(); kernel.variables.len()];
    let mut found = Vec::new();
    walk::statements(&kernel.body, &mut |stmt| {
        match stmt {
            Stmt::Let(var, Init::Value(_) | Init::List(_)) => sources[var.0].extend(stmt.expressions()),
            Stmt::Assign { place, value } => place.as_var().into_iter().for_each(|var| sources[var.0].push(value)),
            Stmt::Call(call) => call.parameters.iter().for_each(|(var, value)| sources[var.0].push(value)),
            Stmt::For(counted) => found.push(counted.counter),
            Stmt::Check(check) => found.extend(check.passed),
            _ => {}
        }
        let steers = matches!(stmt, Stmt::If { .. } | Stmt::For(_) | Stmt::Check(_));
        stmt.expressions().into_iter().for_each(|expr| collect(expr, steers, &mut found));
    });
    let mut matters = vec![false; kernel.variables.len()];
    while let Some(var) = found.pop() {
        matters[var.0] = true;
        std::mem::take(&mut sources[var.0]).into_iter().for_each(|source| collect(source, true, &mut found));
    }
    matters
}

fn collect(expr: &Expr, matters: bool, found: &mut Vec<VarId>) {
    let matters = (matters && integer_type(expr).is_some()) || always_matters(expr);
    match expr.kind() {
        ExprKind::Var(var, _) if matters => found.push(*var),
        ExprKind::Index { base, .. } if matters => found.extend(base.as_var().filter(|_| base.space() == Space::Local)),
        _ => {}
    }
    let special = operand_that_matters(expr);
    for (position, operand) in expr.operands().into_iter().enumerate() {
        collect(operand, matters || special == Some(position), found);
    }
}
