//! Makes a section of each branch, loop and call in which threads may wait for each other, so that the simulator sees a
//! thread that skips the wait and goes on. Any call may wait, for all that the macros can tell.

use super::Translator;
use crate::instrument::watch::{Extent, Watch};
use syn::Expr;

/// How many of each the translation has passed. Two of these tell what lies between them.
#[derive(Clone, Copy, Default)]
pub struct Passed {
    /// Calls of what may be a barrier, a warp call or device code.
    pub calls: usize,
    /// Operators that may be device code.
    pub operators: usize,
    /// Closures with such calls, and uses of the variables that hold them.
    pub closures: usize,
    pub continues: usize,
    /// Each `return` and `?`.
    pub returns: usize,
}

impl Translator<'_> {
    pub(super) fn may_have_met_since(&self, start: Passed) -> bool {
        self.passed.calls > start.calls
            || self.passed.operators > start.operators
            || self.passed.closures > start.closures
    }

    /// Makes a section of `expr`, if threads may meet in what was translated since `start`.
    pub(super) fn section(&mut self, expr: &Expr, extent: Extent, start: Passed) {
        if self.may_have_met_since(start) {
            self.section_count += 1;
            self.watch(expr, Watch::Section(self.section_count, extent));
        }
    }
}
