//! Bounds the work of lowering, and the size and the depth of the IR that later stages get.

use super::Builder;
use crate::compile::lower::Flow;

/// The most expressions and statements in a kernel. Each call has its own copy of its callee, as it will on the GPU, so
/// calls that fan out could add up to any size.
const MOST_STEPS: usize = 500_000;
/// How deep branches, loops and calls may nest. Each later stage recurses as deep, and some run on the caller's stack.
const MOST_NESTING: usize = 256;
/// How deep expressions may nest, counted through all calls.
const MOST_RECURSION: usize = 8192;

/// The work done so far, summed over all passes of one lowering.
#[derive(Default)]
pub struct Budget {
    pub(super) steps: usize,
    recursion: usize,
}

impl Builder {
    pub fn spend(&mut self, steps: usize) -> Flow<()> {
        self.budget.steps = self.budget.steps.saturating_add(steps);
        if self.budget.steps > MOST_STEPS {
            return self.refuse(format!(
                "with all its calls inlined the kernel has over {MOST_STEPS} expressions and statements: replace repeated \
                 calls by a loop"
            ));
        }
        Ok(())
    }

    /// Counts one expression of the user's, which stays open until [`Self::leave_expression`].
    pub fn enter_expression(&mut self) -> Flow<()> {
        self.spend(1)?;
        if self.depth() > MOST_NESTING {
            return self.refuse(format!(
                "branches, loops and calls nest over {MOST_NESTING} deep here: leave early, or use a loop"
            ));
        }
        if self.budget.recursion == MOST_RECURSION {
            return self.refuse(format!(
                "with all calls inlined, expressions nest over {MOST_RECURSION} deep here: use a loop"
            ));
        }
        self.budget.recursion += 1;
        Ok(())
    }

    pub fn leave_expression(&mut self) {
        self.budget.recursion -= 1;
    }
}
