//! Tells a person which checks still run, and why.

use super::numeric::{ClaimId, Range, Reg};
use super::survey::{Claim, Comparison, Question, survey};
use super::{Facts, Proof, Prover};
use crate::compile::ir::{BinaryOp, DataFlow, Kernel, Location, Stmt, walk};
use rustc_hash::{FxHashMap, FxHashSet};

/// A check that still runs.
#[derive(Clone, Debug)]
pub struct CheckLeft {
    pub at: Location,
    pub subject: String,
    pub why: String,
}

/// The checks in the variant for `proof`, each with the reason why this launch could not drop the check.
pub fn checks_left(kernel: &Kernel, prover: &Prover, facts: &Facts, proof: &Proof) -> Vec<CheckLeft> {
    let (_, claims) = survey(kernel);
    let is_dropped = |question: &Question| {
        claims.holds(Claim::Passes(question.statement), proof)
            || claims.holds(Claim::Repeats(question.statement), proof)
    };
    // The copies of a check that unrolling or a second copy of a loop made are one check to the user.
    let mut sites = FxHashSet::default();
    let left: Vec<&Question> = claims.questions.iter().filter(|it| !is_dropped(it) && sites.insert(it.site)).collect();
    let flow = DataFlow::of(kernel);
    let mut asking: FxHashMap<ClaimId, Vec<usize>> = FxHashMap::default();
    left.iter().enumerate().for_each(|(position, question)| asking.entry(question.id).or_default().push(position));
    let mut reasons = vec![None; left.len()];
    prover.program.run(facts, &mut |id, range_of| {
        for position in asking.remove(&id).unwrap_or_default() {
            reasons[position] = Some(reason(left[position], &flow, range_of));
        }
    });
    let describe = |(question, why): (&Question, Option<String>)| {
        let site = &kernel.sites[question.site.0];
        let why = why.unwrap_or_else(|| "this launch cannot fail it, but runs with it on".into());
        CheckLeft { at: site.at, subject: site.subject.clone(), why }
    };
    left.into_iter().zip(reasons).map(describe).collect()
}

/// The checks in the variant that has them all.
pub fn all_checks(kernel: &Kernel) -> Vec<CheckLeft> {
    let (mut sites, mut checks) = (FxHashSet::default(), Vec::new());
    walk::statements(&kernel.body, &mut |stmt| match stmt {
        Stmt::Check(check) if sites.insert(check.site) => {
            let site = &kernel.sites[check.site.0];
            checks.push(CheckLeft {
                at: site.at,
                subject: site.subject.clone(),
                why: "WARPSMITH_CHECKS is `all`".into(),
            });
        }
        _ => {}
    });
    checks
}

fn reason(question: &Question, flow: &DataFlow, range_of: &dyn Fn(Reg) -> Range) -> String {
    match question.sides {
        _ if question.is_panic => "a thread of this launch may get here".into(),
        _ if question.has_unknowns && flow.is_data(&question.holds) => {
            "it depends on data, which a launch does not know".into()
        }
        _ if question.has_unknowns => {
            "it depends on a value that a proof does not follow, such as a float or an element of an array".into()
        }
        Some(Comparison { left, test, right }) => {
            format!("it needs {} to be {} {}", spelt(range_of(left)), relation(test), spelt(range_of(right)))
        }
        None => "it does not follow from this launch's lengths, scalars and grid".into(),
    }
}

fn spelt(range: Range) -> String {
    match range.single() {
        Some(value) => value.to_string(),
        None => format!("a value in {}..={}", range.low, range.high),
    }
}

fn relation(test: BinaryOp) -> &'static str {
    match test {
        BinaryOp::Lt => "below",
        BinaryOp::Le => "at most",
        BinaryOp::Gt => "above",
        BinaryOp::Ge => "at least",
        BinaryOp::Eq => "equal to",
        _ => "other than",
    }
}
