//! Lowers the body of a branch or a loop into a list of statements of its own.

use super::memory::owners_in;
use super::value::Value;
use super::{Flow, Lowering};
use crate::compile::ir::{Expr, Stmt};

impl Lowering {
    /// Runs `lower` on a list of its own, which starts as `statements`. Gives no value if `lower` diverges.
    pub(super) fn continued<T>(
        &mut self,
        statements: Vec<Stmt>,
        lower: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<(Vec<Stmt>, Option<T>)> {
        self.memory.builder.open(statements);
        let outcome = lower(self);
        self.memory.builder.close(outcome)
    }

    pub(super) fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<(Vec<Stmt>, Option<T>)> {
        self.continued(Vec::new(), lower)
    }

    /// `if condition { lower }`.
    pub(super) fn when(&mut self, condition: Expr, lower: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        match condition.as_bool() {
            Some(true) => lower(self),
            Some(false) => Ok(()),
            None => {
                let (then, _) = self.nested(lower)?;
                self.memory.builder.emit(Stmt::If { condition, then, otherwise: Vec::new() });
                Ok(())
            }
        }
    }

    /// `for position in 0..count`, for loops that the user did not write.
    pub(super) fn count_to(&mut self, count: Expr, body: impl FnOnce(&mut Self, Expr) -> Flow<()>) -> Flow<()> {
        let counting = self.memory.builder.open_count(count);
        let outcome = body(self, self.memory.builder.place(counting.counter));
        self.memory.builder.close_count(counting, outcome)
    }

    /// Lowers a loop's body. If it has a barrier, refuses any use in it of an element's reference from before the loop.
    pub(super) fn in_rounds<T>(&mut self, body: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let start = self.memory.loans.enter_loop();
        let value = body(self)?;
        self.memory.loans.leave_loop(start).map(|()| value)
    }

    /// Lowers one of Rust's scopes. Arrays that the resulting value owns or borrows live on in the scope around it.
    pub(super) fn scoped(&mut self, lower: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.memory.scopes.enter();
        let result = lower(self);
        self.memory.leave_scope(result.as_ref().ok());
        result
    }

    /// Lowers a call that takes `arguments` by value, and so drops each array in them that the call does not return.
    pub(super) fn consuming(&mut self, arguments: &[Value], lower: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.scoped(|this| {
            let inner = this.memory.scopes.innermost();
            let owners = arguments.iter().flat_map(|argument| owners_in(argument, false));
            owners.for_each(|owner| this.memory.scopes.pass(owner, inner.outer(), inner));
            lower(this)
        })
    }
}
