//! The paths that a block can take through a kernel, as a graph of its uses of shared arrays and its barriers.
//!
//! The block takes one arm of a branch whose condition is the same for all threads. A statement in which threads may
//! part is one *event*: they use all its arrays at once, and its barriers do not count.

use super::array_set::ArraySet;
use crate::compile::ir::{Expr, ExprKind, Jump, Kernel, Reach, Stmt, Uniformity, VarId, walk};
use rustc_hash::FxHashMap;

pub struct Event {
    pub kind: EventKind,
    pub uses: ArraySet,
    /// The positions of the events that may come just before this one.
    pub after: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EventKind {
    Plain,
    /// A barrier that all threads which have not returned reach together.
    Barrier,
    /// Some threads may return here while others go on.
    Departure,
}

/// The events of `kernel`, in the order of its text.
pub fn of(kernel: &Kernel) -> Vec<Event> {
    let mut recorder = Recorder {
        uniformity: Uniformity::by_conditions(kernel),
        targets: targets(kernel),
        nothing: ArraySet::empty(kernel.shared.len()),
        events: Vec::new(),
        jumps: FxHashMap::default(),
    };
    let start = recorder.join(Vec::new());
    recorder.list(&kernel.body, start);
    recorder.events
}

/// The arrays that each variable is, or may point into.
fn targets(kernel: &Kernel) -> FxHashMap<VarId, ArraySet> {
    let (reach, mut targets) = (Reach::of(kernel), FxHashMap::default());
    for (position, array) in kernel.shared.iter().enumerate() {
        let mut pending = vec![array.var];
        while let Some(var) = pending.pop() {
            let known = targets.entry(var).or_insert_with(|| ArraySet::empty(kernel.shared.len()));
            if !known.contains(position) {
                known.insert(position);
                pending.extend(reach.receivers(var));
            }
        }
    }
    targets
}

struct Recorder {
    uniformity: Uniformity,
    targets: FxHashMap<VarId, ArraySet>,
    nothing: ArraySet,
    events: Vec<Event>,
    /// The events after which each jump is taken.
    jumps: FxHashMap<Jump, Vec<usize>>,
}

impl Recorder {
    fn add(&mut self, kind: EventKind, uses: ArraySet, after: Vec<usize>) -> usize {
        self.events.push(Event { kind, uses, after });
        self.events.len() - 1
    }

    fn join(&mut self, after: Vec<usize>) -> usize {
        self.add(EventKind::Plain, self.nothing.clone(), after)
    }

    fn using(&mut self, uses: ArraySet, latest: usize) -> usize {
        if uses == self.nothing { latest } else { self.add(EventKind::Plain, uses, vec![latest]) }
    }

    /// Records `list`, which comes after the event `latest`. Gives its last event, unless it always jumps away.
    fn list(&mut self, list: &[Stmt], latest: usize) -> Option<usize> {
        list.iter().try_fold(latest, |latest, stmt| self.statement(stmt, latest))
    }

    fn statement(&mut self, stmt: &Stmt, latest: usize) -> Option<usize> {
        if self.uniformity.diverges(stmt) {
            return Some(self.all_at_once(stmt, latest));
        }
        let latest = self.using(self.uses(stmt), latest);
        if let Some(jump) = Jump::of(stmt) {
            self.jumps.entry(jump).or_default().push(latest);
            return None;
        }
        let mut ends: Vec<usize> = match stmt {
            Stmt::Native { native, arguments, .. } if native.effects.is_block_barrier() => {
                let barrier = self.add(EventKind::Barrier, self.nothing.clone(), vec![latest]);
                // The native may use its pointers on both sides of its barrier.
                let mut uses = self.nothing.clone();
                arguments.iter().filter(|it| it.is_pointer()).for_each(|it| self.note(it, false, &mut uses));
                return Some(self.using(uses, barrier));
            }
            Stmt::For(counted) => vec![self.rounds(&counted.body, Jump::Continue(counted.label), latest)],
            Stmt::Loop { label, body } => {
                self.rounds(body, Jump::Continue(*label), latest);
                Vec::new()
            }
            _ if stmt.bodies().is_empty() => return Some(latest),
            _ => stmt.bodies().into_iter().filter_map(|body| self.list(body, latest)).collect(),
        };
        ends.extend(stmt.label().and_then(|label| self.jumps.remove(&Jump::Break(label))).into_iter().flatten());
        ends.dedup();
        if ends.len() > 1 { Some(self.join(ends)) } else { ends.pop() }
    }

    /// Records a loop, and gives the event at which each round starts.
    fn rounds(&mut self, body: &[Stmt], next_round: Jump, latest: usize) -> usize {
        let head = self.join(vec![latest]);
        let end = self.list(body, head);
        self.events[head].after.extend(self.jumps.remove(&next_round).into_iter().flatten().chain(end));
        head
    }

    /// Records a statement in which threads may part. No `break` or `continue` leaves it, or threads would part in the
    /// jump's target too.
    fn all_at_once(&mut self, stmt: &Stmt, latest: usize) -> usize {
        let mut uses = self.nothing.clone();
        walk::statements(std::slice::from_ref(stmt), &mut |inner| _ = uses.add_all(&self.uses(inner)));
        match Jump::Return.occurs_in(std::slice::from_ref(stmt)) {
            true => self.add(EventKind::Departure, uses, vec![latest]),
            false => self.using(uses, latest),
        }
    }

    /// The arrays that the expressions directly in `stmt` use.
    fn uses(&self, stmt: &Stmt) -> ArraySet {
        let mut uses = self.nothing.clone();
        for expr in stmt.expressions() {
            self.note(expr, expr.is_pointer() && !matches!(stmt, Stmt::Native { .. }), &mut uses);
        }
        uses
    }

    /// Adds the arrays that `expr` uses. An address that `is_copied` uses none. Comparing addresses does, since the
    /// choice of a slot needs them to differ.
    fn note(&self, expr: &Expr, is_copied: bool, uses: &mut ArraySet) {
        let number = match expr.kind() {
            ExprKind::Var(var, _) if !is_copied => {
                return self.targets.get(var).into_iter().for_each(|it| _ = uses.add_all(it));
            }
            ExprKind::Select { .. } => Some(0),
            ExprKind::Index { .. } => Some(1),
            _ => None,
        };
        for (position, operand) in expr.operands().into_iter().enumerate() {
            self.note(operand, is_copied && number != Some(position), uses);
        }
    }
}
