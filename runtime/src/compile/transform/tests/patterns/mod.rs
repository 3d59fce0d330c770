//! Generates the code at which each optimisation aims, and near misses that the optimisation must leave alone.

mod arrays;
mod loops;
mod structs;

use super::comparison::calls;
use super::generator::Generator;
use crate::compile::ir::OptimizationKind::{self, *};
use crate::compile::ir::Scalar::U64;
use crate::compile::ir::{CheckStmt, Expr, ExprKind, Kernel, Scalar, Space, Stmt, walk};

pub struct Pattern {
    pub transform: &'static str,
    generate: fn(&mut Generator),
    /// Whether a variant shows the transform.
    pub is_applied: fn(&Kernel) -> bool,
}

const fn pattern(transform: &'static str, generate: fn(&mut Generator), is_applied: fn(&Kernel) -> bool) -> Pattern {
    Pattern { transform, generate, is_applied }
}

pub const PATTERNS: [Pattern; 14] = [
    pattern("unrolled loops", Generator::loop_over_a_small_array, |it| has(it, UnrolledLoop)),
    pattern("split arrays", Generator::copies_of_small_arrays, |it| has_variable(it, "v0")),
    pattern("ranges tested once", Generator::loop_over_a_range, |it| has(it, RangeTestedOnce)),
    pattern("cursors tested once", Generator::moving_cursors, |it| has(it, RangeTestedOnce)),
    pattern("deferred sub-slices", Generator::sub_slices, |it| has_variable(it, "ok")),
    pattern("checks that branch", Generator::search, branches),
    pattern("flagged checks", Generator::gather, |it| has(it, FlaggedChecks)),
    pattern("loads that fall back", Generator::look_up, falls_back),
    pattern("scatters to the sink", Generator::scatter, |it| has_node(it, |node| *node.kind() == ExprKind::Sink)),
    pattern("skipped zeroing", Generator::stack, |it| has(it, SkippedZeroing)),
    pattern("structs loaded whole", Generator::read_structs, |it| calls(it, "load")),
    pattern("structs updated in registers", Generator::update_structs, |it| calls(it, "store")),
    pattern("aligned slices", Generator::neighbours, |it| it.parameters.iter().any(|it| it.alignment > 1)),
    pattern("division by multiplying", Generator::divide_by_arguments, |it| has(it, DivisionByMultiplying)),
];

pub fn has(variant: &Kernel, kind: OptimizationKind) -> bool {
    variant.optimizations.iter().any(|optimization| optimization.kind == kind)
}

fn has_node(variant: &Kernel, test: impl Fn(&Expr) -> bool) -> bool {
    let mut is_found = false;
    walk::expressions(&variant.body, &mut |node| is_found |= test(node));
    is_found
}

/// The generator calls its variables `v`, so another name tells which transform has added a variable.
fn has_variable(variant: &Kernel, name: &str) -> bool {
    variant.variables.iter().any(|variable| variable.name == name)
}

/// Whether an index, which is the only check with two values, has a check that is not deferred in a `while`.
fn branches(variant: &Kernel) -> bool {
    let is_branch = |pair: &[Stmt]| matches!(pair, [Stmt::Check(CheckStmt { values, .. }), Stmt::If { then, .. }] if values.len() == 2 && matches!(then[..], [Stmt::Break(_)]));
    walk::holds_any(&variant.body, |stmt| matches!(stmt, Stmt::Loop { body, .. } if body.windows(2).any(is_branch)))
}

fn falls_back(variant: &Kernel) -> bool {
    let is_chosen_by_a_flag =
        |index: &Expr| matches!(index.kind(), ExprKind::Select { condition, .. } if condition.as_var().is_some());
    has_node(variant, |node| matches!(node.kind(), ExprKind::Index { index, .. } if is_chosen_by_a_flag(index)))
}

impl Pattern {
    /// A kernel that has little but this pattern.
    pub fn kernel(&self, seed: u64) -> Kernel {
        let mut generator = Generator::new(seed);
        generator.perhaps_a_statement();
        generator.somewhere(self.generate);
        generator.builder.finish()
    }
}

impl Generator {
    pub fn some_pattern(&mut self) {
        let pattern = &PATTERNS[self.random.below(PATTERNS.len())];
        self.somewhere(pattern.generate);
    }

    /// Generates a pattern here, or in a loop, a branch or a call.
    fn somewhere(&mut self, generate: fn(&mut Self)) {
        match self.random.below(10) {
            0 => self.counted_loop(generate),
            1 => self.branch(generate),
            2 => self.call(generate),
            _ => generate(self),
        }
    }

    fn perhaps_a_statement(&mut self) {
        if self.random.one_in(3) {
            self.statement(0);
        }
    }

    /// Perhaps takes one of the jumps that are open here.
    fn perhaps_a_jump(&mut self) {
        if self.random.one_in(3) {
            let latest = self.scope.jumps.len().saturating_sub(2);
            let (condition, jump) = (self.condition(0), self.random.pick(&self.scope.jumps[latest..]));
            self.builder.when(condition, vec![jump]);
        }
    }

    /// One of the kernel's two `usize` arguments.
    fn argument(&mut self) -> Expr {
        self.scope.terms[self.random.below(2)].clone()
    }

    /// A number from a slice of its own.
    fn data_at(&mut self, ty: Scalar, index: &Expr) -> Expr {
        let slice = self.builder.slice(ty, Space::ReadOnly);
        let value = self.builder.load(&slice, &index.cast(U64));
        self.builder.declare(value)
    }

    /// A number that each thread loads for itself.
    fn data(&mut self, ty: Scalar) -> Expr {
        self.data_at(ty, &self.builder.global_index())
    }

    /// Stores `value`, so that a wrong one shows.
    fn show(&mut self, value: &Expr) {
        let slice = self.builder.slice(U64, Space::Global);
        self.builder.store(&slice, &self.builder.global_index(), value.cast(U64));
    }
}
