//! Jumps, and what is known where paths meet.

use super::Surveyor;
use super::variables::Content;
use crate::compile::ir::{Jump, VarId};
use crate::compile::prove::numeric::{Op, Range, Reg};
use crate::compile::prove::symbolic::{self, Assumed, ChoiceArm, Definition, Dependence, ValueId};

/// Where more paths than this meet, only the range of a variable is kept.
const MOST_ARMS: usize = 5;
const MOST_CONDITIONS: usize = 6;

/// A state of the survey, which `restore` goes back to.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    pub knowledge: symbolic::Mark,
    variables: usize,
    deferred: usize,
}

/// A place that jumps lead to.
pub struct JumpTarget {
    exit: Jump,
    /// The state at the start of the statement that the jumps leave.
    start: Checkpoint,
    pub edges: Vec<Edge>,
}

/// One path to a merge, described by what happened on it since the paths parted.
pub struct Edge {
    pub reach: Reg,
    pub conditions: Vec<Assumed>,
    /// Sorted by variable.
    pub assigned: Vec<Assigned>,
}

/// What a variable holds at the end of an edge.
pub struct Assigned {
    pub var: VarId,
    pub value: ValueId,
    /// The range of `value`, which is empty if no thread comes this way.
    pub range: Reg,
}

impl Edge {
    /// Whether the path assigns no variable.
    pub fn is_plain(&self) -> bool {
        self.assigned.is_empty()
    }
}

impl Surveyor<'_> {
    pub(super) fn mark(&self) -> Checkpoint {
        Checkpoint { knowledge: self.knowledge.mark(), variables: self.variables.mark(), deferred: self.deferred.len() }
    }

    pub(super) fn restore(&mut self, mark: Checkpoint) {
        self.knowledge.restore(mark.knowledge);
        self.variables.restore(mark.variables);
        self.deferred.truncate(mark.deferred);
        self.is_live = true;
    }

    /// The path from `start` to here, or `None` if this point follows a jump.
    pub(super) fn edge(&mut self, start: Checkpoint) -> Option<Edge> {
        let assigned = self.is_live.then(|| self.variables.assigned_since(start.variables))?;
        let assigned = assigned.into_iter().filter_map(|var| {
            let value = self.variables.value(var)?;
            Some(Assigned { var, value, range: self.knowledge.range_here(value) })
        });
        let assigned = assigned.collect();
        Some(Edge {
            reach: self.knowledge.reach,
            conditions: self.knowledge.conditions_since(start.knowledge),
            assigned,
        })
    }

    pub(super) fn jump(&mut self, exit: Jump) {
        let index = self.targets.iter().rposition(|target| target.exit == exit).expect("a jump is inside its target");
        let edge = self.edge(self.targets[index].start);
        self.targets[index].edges.extend(edge);
        self.is_live = false;
    }

    /// Runs `inside`, and gives the jumps to `exit` that it made.
    pub(super) fn jumps_in(&mut self, exit: Jump, inside: impl FnOnce(&mut Self)) -> Vec<Edge> {
        self.targets.push(JumpTarget { exit, start: self.mark(), edges: Vec::new() });
        self.variables.start_watch();
        inside(self);
        self.variables.end_watch();
        self.targets.pop().map(|target| target.edges).unwrap_or_default()
    }

    /// Runs `inside`, and goes on from where its end and its jumps to `exit` meet.
    pub(super) fn within(&mut self, exit: Jump, inside: impl FnOnce(&mut Self)) {
        let start = self.mark();
        let mut edges = self.jumps_in(exit, inside);
        if !edges.is_empty() {
            edges.extend(self.edge(start));
            self.merge(start, edges);
        }
    }

    pub(super) fn merge(&mut self, start: Checkpoint, edges: Vec<Edge>) {
        self.restore(start);
        match &edges[..] {
            [] => self.is_live = false,
            [only] => {
                only.conditions.iter().for_each(|assumed| self.knowledge.assume(assumed.condition));
                self.knowledge.reach = only.reach;
                for Assigned { var, value, range } in &only.assigned {
                    self.knowledge.known(*value);
                    self.knowledge.narrow(*value, *range);
                    self.variables.set(*var, Content::Holds(*value));
                }
            }
            _ => {
                let mut assigned: Vec<VarId> = edges.iter().flat_map(|edge| &edge.assigned).map(|it| it.var).collect();
                assigned.sort();
                assigned.dedup();
                for var in assigned {
                    let value = self.merged(var, &edges);
                    self.variables.set(var, Content::Holds(value));
                }
            }
        }
    }

    /// The value of `var` where `edges` meet. A path that leaves the variable unassigned adds nothing, since no thread
    /// that took that path reads the variable.
    fn merged(&mut self, var: VarId, edges: &[Edge]) -> ValueId {
        let mut arms = Vec::new();
        let mut all = self.knowledge.code.constant(Range::EMPTY);
        for edge in edges {
            let (value, range) =
                match (edge.assigned.binary_search_by_key(&var, |it| it.var), self.variables.value(var)) {
                    (Ok(at), _) => (edge.assigned[at].value, edge.assigned[at].range),
                    (Err(_), Some(before)) => {
                        let range = self.knowledge.range(before);
                        (before, self.knowledge.code.step(Op::When, edge.reach, range))
                    }
                    (Err(_), None) => continue,
                };
            all = self.knowledge.code.step(Op::Join, all, range);
            let conditions = edge.conditions.iter().take(MOST_CONDITIONS).map(|it| it.condition).collect();
            arms.push(ChoiceArm { conditions, value });
        }
        let ty = self.kernel.place(var).scalar();
        if arms.len() < edges.len() {
            // The unassigned variable may still be copied. Its range must not be empty then, since that would mean that
            // no thread gets there.
            let zero = self.knowledge.code.number(0);
            all = self.knowledge.code.step(Op::Join, all, zero);
        }
        if arms.len() < edges.len() || arms.len() > MOST_ARMS {
            let is_data = arms.iter().any(|arm| self.knowledge.values[arm.value].depends_on_data);
            return self.knowledge.values.leaf(ty, all, if is_data { Dependence::Data } else { Dependence::Thread });
        }
        self.knowledge.values.unique(ty, Definition::Choice { arms: arms.into(), range: all })
    }
}
