//! The claims that let a variant use wide accesses: that slices are aligned, and that threads can be merged.

use super::{Claim, Surveyor};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{
    DataFlow, Expr, ExprKind, Kernel, Scalar, Special, Stmt, Substitution, Type, VarId, WIDEST_ACCESS, walk,
};
use crate::compile::merge;
use crate::compile::prove::numeric::{LaunchNumber, Op, Range, Reg};
use rustc_hash::FxHashSet;

/// How many nodes of an index are searched for an even factor.
const LARGEST_INDEX: usize = 64;

impl Surveyor<'_> {
    pub(super) fn claim_alignments(&mut self) {
        let (in_groups, mut of_numbers) = (used_in_groups(self.kernel, &self.flow), Vec::new());
        for (position, parameter) in self.kernel.parameters.iter().enumerate() {
            let Type::Pointer(element, _) = &self.kernel.variable(parameter.var).ty else { continue };
            let of_each_element = 1 << (element.size() | WIDEST_ACCESS).trailing_zeros();
            if of_each_element > element.align() && element.size() > 0 {
                self.require_alignments(&[(position, of_each_element)]);
            } else if in_groups.contains(&parameter.var) && element.align() < WIDEST_ACCESS {
                of_numbers.push((position, WIDEST_ACCESS));
            }
        }
        // A part of such a slice may start anywhere. One claim for all keeps down the number of variants.
        self.require_alignments(&of_numbers);
    }

    fn require_alignments(&mut self, alignments: &[(usize, usize)]) {
        let remainders = self.remainders(alignments);
        alignments
            .iter()
            .for_each(|(position, _)| _ = self.claim(Claim::Aligned(*position), remainders, Range::only(0)));
        self.claims.alignments.extend(alignments);
    }

    /// A range that is 0 only if the pointer at each position has its alignment.
    fn remainders(&mut self, alignments: &[(usize, usize)]) -> Reg {
        let code = &mut self.knowledge.code;
        alignments.iter().fold(code.number(0), |all, &(index, alignment)| {
            let address = code.input(LaunchNumber::Parameter { index, offset: 0, ty: Scalar::U8 });
            let alignment = code.number(alignment as i128);
            let remainder = code.binary(Rem, address, alignment);
            code.step(Op::Join, all, remainder)
        })
    }

    pub(super) fn claim_merging(&mut self) {
        let kernel = self.kernel;
        let Some(plan) = kernel.is_elementwise().then(|| merge::plan(&without_checks(kernel, &self.flow))).flatten()
        else {
            return;
        };
        let is_in_a_run =
            |position: &usize| plan.runs.iter().any(|run| run.slice() == kernel.parameters[*position].var);
        let slices = Vec::from_iter((0..kernel.parameters.len()).filter(is_in_a_run).map(|it| (it, WIDEST_ACCESS)));
        let remainders = self.remainders(&slices);
        self.claims.merged_slices = plan.runs.iter().map(|run| run.slice()).collect();

        // The product of the three extents might not fit 64 bits, and a launch that large has enough threads along x.
        let least = Expr::usize(merge::LEAST_THREADS);
        let blocks = (0..3).map(|axis| Expr::special(Special::GridDim, axis).cast(Scalar::U64).binary(Min, &least));
        let block = Expr::usize(kernel.block.iter().product::<u32>() as usize);
        let threads = blocks.fold(block, |threads, blocks| threads.binary(Mul, &blocks).binary(Min, &least));
        let misfit = plan.misfit().expect("a plan's runs can line up");
        let flaws = [least.binary(Sub, &threads), misfit].map(|flaw| self.unclaimed_range(&flaw));
        let any_flaw = flaws.into_iter().fold(remainders, |all, flaw| self.knowledge.code.step(Op::Join, all, flaw));
        self.claim(Claim::Merges, any_flaw, Range::only(0));
    }
}

/// The kernel as it is in a launch that can fail none of its checks.
fn without_checks(kernel: &Kernel, flow: &DataFlow) -> Kernel {
    let (mut unchecked, mut flags) = (kernel.clone(), Vec::new());
    walk::replace_statements(&mut unchecked.body, &mut |stmt, out| match stmt {
        Stmt::Check(check) => flags.extend(check.passed),
        _ => out.push(stmt),
    });
    Substitution::of_flags(flow, flags).apply(&mut unchecked.body);
    unchecked
}

/// The pointers of which a thread may use neighbouring elements, as in `x[4 * i + 1]`, a `load` or a cast.
fn used_in_groups(kernel: &Kernel, flow: &DataFlow) -> FxHashSet<VarId> {
    let (mut counters, mut pointers) = (FxHashSet::default(), FxHashSet::default());
    walk::statements(&kernel.body, &mut |stmt| match stmt {
        Stmt::For(counted) if counted.first.as_word().is_some() && counted.step.as_int() == Some(1) => {
            counters.insert(counted.counter);
        }
        Stmt::Native { native, arguments, .. } if !native.effects.is_atomic => {
            pointers.extend(arguments.iter().filter_map(|argument| flow.origin(argument)));
        }
        _ => {}
    });
    walk::expressions(&kernel.body, &mut |expr| match expr.kind() {
        ExprKind::Cast(pointer) if expr.ty().element() != pointer.ty().element() => {
            pointers.extend(flow.origin(pointer))
        }
        ExprKind::Index { base, index } if base.is_pointer() => {
            let mut search = EvenSearch { flow, counters: &counters, fuel: LARGEST_INDEX, has_factor: false };
            if search.is_even_but_for_offsets(index) && search.has_factor {
                pointers.extend(flow.origin(base));
            }
        }
        _ => {}
    });
    pointers
}

struct EvenSearch<'a> {
    flow: &'a DataFlow,
    /// The counters that go up by one from a constant.
    counters: &'a FxHashSet<VarId>,
    fuel: usize,
    has_factor: bool,
}

impl EvenSearch<'_> {
    /// Whether each term of `index` is a constant, one of the counters, or a multiple of an even constant.
    fn is_even_but_for_offsets(&mut self, index: &Expr) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        let is_even = |factor: &Expr| factor.as_word().is_some_and(|word| word % 2 == 0);
        match index.kind() {
            _ if self.fuel == 0 => false,
            ExprKind::Var(var, _) if self.counters.contains(var) => true,
            ExprKind::Var(var, _) => {
                self.flow.definition(*var).is_some_and(|value| self.is_even_but_for_offsets(value))
            }
            ExprKind::Cast(operand) => self.is_even_but_for_offsets(operand),
            ExprKind::Binary { op: Add | Sub, left, right, .. } => {
                self.is_even_but_for_offsets(left) && self.is_even_but_for_offsets(right)
            }
            ExprKind::Binary { op: Mul, left, right, .. } if is_even(left) || is_even(right) => {
                self.has_factor = true;
                true
            }
            _ => index.as_word().is_some(),
        }
    }
}
