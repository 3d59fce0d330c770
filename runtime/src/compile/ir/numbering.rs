//! Numbers the statements of a body, so that two walks over it can speak of the same statement.

use super::Stmt;
use std::mem::{Discriminant, discriminant};

/// A statement's position in the text of a body: each statement comes before those inside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StmtId(usize);

/// Gives a walk the id of each statement.
///
/// The walk must enter statements in the order of the text, and each at most once. It may skip what remains inside a
/// statement by calling `leave`, but may skip nothing else before a statement that it enters.
pub struct Numbering {
    statements: Vec<Numbered>,
    next: StmtId,
}

struct Numbered {
    /// Catches a walk that has lost its place, which would apply a proof to the wrong statement.
    kind: Discriminant<Stmt>,
    /// The first statement after this one and all inside it.
    after: StmtId,
}

impl Numbering {
    pub fn of(body: &[Stmt]) -> Self {
        let mut numbering = Self { statements: Vec::new(), next: StmtId(0) };
        numbering.add(body);
        numbering
    }

    fn add(&mut self, list: &[Stmt]) {
        for stmt in list {
            let position = self.statements.len();
            self.statements.push(Numbered { kind: discriminant(stmt), after: StmtId(position) });
            stmt.bodies().into_iter().for_each(|body| self.add(body));
            self.statements[position].after = StmtId(self.statements.len());
        }
    }

    pub fn enter(&mut self, stmt: &Stmt) -> StmtId {
        let id = self.next;
        assert!(self.statements[id.0].kind == discriminant(stmt), "a walk enters statements in the order of the text");
        self.next.0 += 1;
        id
    }

    /// Moves past the statement `id`, and past whatever the walk left out of it.
    pub fn leave(&mut self, id: StmtId) {
        self.next = self.statements[id.0].after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::ir::Expr;

    #[test]
    fn a_walk_that_leaves_out_a_branch_gets_the_same_ids() {
        let (then, otherwise) = (vec![Stmt::StopIfFaulted], vec![Stmt::Return, Stmt::Return]);
        let body = [Stmt::If { condition: Expr::bool(true), then, otherwise }, Stmt::StopIfAnotherFaulted];
        let mut numbering = Numbering::of(&body);
        let branch = numbering.enter(&body[0]);
        let inside = numbering.enter(&Stmt::StopIfFaulted);
        numbering.leave(inside);
        numbering.leave(branch);
        assert_eq!([branch, inside, numbering.enter(&body[1])], [0, 1, 4].map(StmtId));
    }
}
