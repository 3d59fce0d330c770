//! Makes a section of each branch, loop and call in which threads may wait for each other, so that the simulator sees a
//! thread that skips the wait and goes on. Any call may wait, for all that the macros can tell.

use super::EditPlan;
use crate::instrument::watch::{Extent, Watch};
use syn::Expr;

/// How many of each construct have been translated so far. The difference of two counts tells what lies between two
/// points of the body.
#[derive(Clone, Copy, Default)]
pub struct Passed {
    /// Calls of what may be a barrier, a warp call or device code.
    pub calls: usize,
    /// Operators that may be device code.
    pub operators: usize,
    /// Closures that make calls, and uses of the variables that hold them.
    pub closures: usize,
    pub continues: usize,
    /// Each `return` and `?`.
    pub returns: usize,
}

#[derive(Default)]
pub struct Sections {
    pub passed: Passed,
    count: u64,
}

impl Sections {
    pub fn may_have_met_since(&self, start: Passed) -> bool {
        self.passed.calls > start.calls
            || self.passed.operators > start.operators
            || self.passed.closures > start.closures
    }

    /// Makes a section of `expr`, if threads may wait for each other in the code that was translated since `start`.
    pub fn mark(&mut self, edits: &mut EditPlan, expr: &Expr, extent: Extent, start: Passed) {
        if self.may_have_met_since(start) {
            self.count += 1;
            edits.watch(expr, Watch::Section(self.count, extent));
        }
    }
}
