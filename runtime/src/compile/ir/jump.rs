//! `break`, `continue` and `return`, as values that can be compared and hashed.

use super::{Label, Stmt, walk};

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

    pub fn count_in(self, list: &[Stmt]) -> usize {
        let mut count = 0;
        walk::statements(list, &mut |stmt| count += usize::from(Self::of(stmt) == Some(self)));
        count
    }
}
