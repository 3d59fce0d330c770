//! `break`, `continue` and `return`, as values that can be compared and hashed.

use super::{Expr, Label, Stmt, walk};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Jump {
    Break(Label),
    Continue(Label),
    Return,
}

impl Jump {
    pub fn of(stmt: &Stmt) -> Option<Self> {
        match stmt {
            Stmt::Break(label) => Some(Self::Break(*label)),
            Stmt::Continue(label) => Some(Self::Continue(*label)),
            Stmt::Return => Some(Self::Return),
            _ => None,
        }
    }

    pub fn stmt(self) -> Stmt {
        match self {
            Self::Break(label) => Stmt::Break(label),
            Self::Continue(label) => Stmt::Continue(label),
            Self::Return => Stmt::Return,
        }
    }

    pub fn occurs_in(self, list: &[Stmt]) -> bool {
        list.iter().any(|stmt| stmt.any(&mut |inner| Self::of(inner) == Some(self)))
    }

    pub fn replace_in(self, list: &mut [Stmt], by: Self) {
        walk::statements_mut(list, &mut |stmt| {
            if Self::of(stmt) == Some(self) {
                *stmt = by.stmt();
            }
        });
    }

    pub fn count_in(self, list: &[Stmt]) -> usize {
        let mut count = 0;
        walk::statements(list, &mut |stmt| count += usize::from(Self::of(stmt) == Some(self)));
        count
    }
}

/// Whether a jump in `body` leaves the loop `label`.
pub fn leaves_early(body: &[Stmt], label: Label) -> bool {
    let mut inside = FxHashSet::default();
    walk::statements(body, &mut |stmt| inside.extend(stmt.label()));
    walk::holds_any(body, |stmt| match stmt {
        Stmt::Break(target) => !inside.contains(target),
        Stmt::Continue(target) => !inside.contains(target) && *target != label,
        _ => matches!(stmt, Stmt::Return),
    })
}

/// The condition on which `stmt` leaves the loop `label`, if the statement is the test of a `while`.
pub fn exit_test(stmt: &Stmt, label: Label) -> Option<&Expr> {
    let Stmt::If { condition, then, otherwise } = stmt else { return None };
    (otherwise.is_empty() && matches!(then[..], [Stmt::Break(target)] if target == label)).then_some(condition)
}
