//! Checks, and the sites that their faults name.

use super::{Builder, VariableKind};
use crate::compile::ir::*;
use crate::compile::lower::{Flow, Stop};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone)]
pub struct Guard {
    pub holds: Expr,
    /// The deferred check that this guard comes from. `None` for the flag of an `Option`.
    pub check: Option<Rc<CheckStmt>>,
}

/// A message that shows two numbers.
pub fn message(format: fn(u64, u64) -> String) -> Message {
    Message::Formatted(Arc::new(move |words| {
        format(words.first().copied().unwrap_or(0), words.get(1).copied().unwrap_or(0))
    }))
}

impl Builder {
    pub fn site(&mut self, subject: String, words: usize, message: Message) -> SiteId {
        self.kernel.sites.push(Site { at: self.at, subject, words, message, is_plain: false });
        SiteId(self.kernel.sites.len() - 1)
    }

    /// Emits a check at which a failing thread ends at once.
    pub fn require(
        &mut self,
        holds: Expr,
        subject: impl Into<String>,
        values: Vec<Expr>,
        message: Message,
    ) -> Flow<()> {
        let outcome = holds.as_bool();
        if outcome != Some(true) {
            let site = self.site(subject.into(), values.len(), message);
            self.emit(Stmt::Check(CheckStmt { site, holds, values, passed: None }));
        }
        if outcome == Some(false) { Err(Stop::Diverged) } else { Ok(()) }
    }

    /// Emits a deferred check, after which a failing thread goes on. The access that the check protects must stand
    /// behind the returned guard. A check that is known to pass gives no guard.
    pub fn defer(&mut self, holds: Expr, subject: String, values: Vec<Expr>, message: Message) -> Flow<Option<Guard>> {
        if holds.as_bool().is_some() {
            return self.require(holds, subject, values, message).map(|()| None);
        }
        let (site, passed) = (
            self.site(subject, values.len(), message),
            self.variable("ok", Scalar::Bool.into(), Space::Local, VariableKind::Named),
        );
        self.kernel.sites[site.0].is_plain = true;
        let check = CheckStmt { site, holds, values, passed: Some(passed) };
        self.emit(Stmt::Check(check.clone()));
        Ok(Some(Guard { holds: self.kernel.place(passed), check: Some(Rc::new(check)) }))
    }

    pub fn check_name(&self, what: &str, start: &Expr) -> String {
        start.root().map_or(what.into(), |root| format!("{what} into `{}`", self.kernel.variable(root).name))
    }

    pub fn require_index(&mut self, start: &Expr, index: &Expr, len: &Expr) -> Flow<()> {
        let subject = self.check_name("the index", start);
        self.require(index.binary(BinaryOp::Lt, len), subject, vec![len.clone(), index.clone()], out_of_bounds())
    }
}

/// Rust's message for a length and an index.
pub fn out_of_bounds() -> Message {
    message(|len, index| format!("index out of bounds: the len is {len} but the index is {index}"))
}
