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
    has_outward_jump(body, Some(Jump::Continue(label)))
}

/// Whether a jump in `list` has its target outside the list.
pub fn jumps_out(list: &[Stmt]) -> bool {
    has_outward_jump(list, None)
}

fn has_outward_jump(list: &[Stmt], but: Option<Jump>) -> bool {
    let mut inside = FxHashSet::default();
    walk::statements(list, &mut |stmt| inside.extend(stmt.label()));
    walk::holds_any(list, |stmt| match Jump::of(stmt).filter(|jump| Some(*jump) != but) {
        Some(Jump::Break(target) | Jump::Continue(target)) => !inside.contains(&target),
        jump => jump.is_some(),
    })
}

/// The condition on which `stmt` leaves the loop `label`, if the statement is the test of a `while`.
pub fn exit_test(stmt: &Stmt, label: Label) -> Option<&Expr> {
    let Stmt::If { condition, then, otherwise } = stmt else { return None };
    (otherwise.is_empty() && matches!(then[..], [Stmt::Break(target)] if target == label)).then_some(condition)
}
