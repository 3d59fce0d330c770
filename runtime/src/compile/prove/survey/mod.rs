//! One walk over the kernel, which states every claim that a launch may prove and builds the program that decides them.

mod claims;
mod expressions;
mod fallbacks;
mod layout;
mod loops;
mod merges;
mod statements;
mod tables;
mod variables;

pub use claims::{Claim, Claims, Comparison, Question, largest_small};

use super::numeric::{Program, Reg};
use super::symbolic::{Knowledge, ValueId};
use crate::compile::ir::{DataFlow, Kernel, Numbering, ParameterSource, StmtId, VarId};
use merges::JumpTarget;
use rustc_hash::{FxHashMap, FxHashSet};
use tables::Tables;
use variables::Variables;

pub fn survey(kernel: &Kernel) -> (Program, Claims) {
    let mut surveyor = Surveyor {
        kernel,
        flow: DataFlow::of(kernel),
        largest_small: largest_small(kernel),
        knowledge: Knowledge::new(),
        claims: Claims::default(),
        variables: Variables::of(kernel),
        tables: Tables::of(kernel),
        targets: Vec::new(),
        is_live: true,
        states_claims: true,
        numbering: Numbering::of(&kernel.body),
        statement: StmtId::default(),
        passed: FxHashSet::default(),
        deferred: Vec::new(),
        contents: FxHashMap::default(),
        shifting_leaves: 0,
    };
    for (index, parameter) in kernel.parameters.iter().enumerate() {
        if surveyor.variables.is_tracked(parameter.var) && !matches!(parameter.source, ParameterSource::Pointer(_)) {
            let value = surveyor.parameter(index, 0, kernel.place(parameter.var).scalar());
            surveyor.assign(parameter.var, value);
        }
    }
    surveyor.claim_always(Claim::Optimizes);
    surveyor.claim_alignments();
    surveyor.claim_merging();
    surveyor.list(&kernel.body);

    let Surveyor { knowledge, mut claims, .. } = surveyor;
    let shown = claims.questions.iter_mut().filter_map(|question| question.sides.as_mut());
    let program =
        knowledge.code.finish(&mut shown.flat_map(|Comparison { left, right, .. }| [left, right]).collect::<Vec<_>>());
    (program, claims)
}

struct Surveyor<'a> {
    kernel: &'a Kernel,
    flow: DataFlow,
    largest_small: i128,
    knowledge: Knowledge,
    claims: Claims,
    variables: Variables,
    tables: Tables<'a>,
    /// The loops, blocks and calls around this point.
    targets: Vec<JumpTarget>,
    /// False after a jump, until paths meet again.
    is_live: bool,
    /// False while an expression is evaluated that is no part of the kernel.
    states_claims: bool,
    numbering: Numbering,
    /// The statement that the current expression stands in.
    statement: StmtId,
    /// The variables that deferred checks declare.
    passed: FxHashSet<VarId>,
    /// The conditions of the deferred checks that every path to this point has been through.
    deferred: Vec<ValueId>,
    /// For each array literal that never changes, a range that holds all its elements.
    contents: FxHashMap<VarId, Reg>,
    /// The mask of the leaves that the distances of shifts depend on, in the form of `ValueInfo::leaves`.
    shifting_leaves: u64,
}
