//! Loops. The body is surveyed once, for any round; a launch finds what the carried variables can hold.

use super::merges::{Assigned, Checkpoint, Edge};
use super::variables::Content;
use super::{Claim, Surveyor};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{For, Jump, Label, Scalar, Stmt, Unroll, VarId, walk};
use crate::compile::prove::numeric::{Carried, Op, Range, Reg, Repeat, Trend};
use crate::compile::prove::symbolic::{ChoiceArm, Dependence, Recurrence, ValueId};

/// A loop whose body is being surveyed.
struct Open {
    label: Label,
    repeat: Repeat,
    start: Checkpoint,
    /// The first value made inside the loop. It and all later values belong to a single round.
    first_value: ValueId,
    /// How many edges each of the targets around the loop had before the loop began.
    edges_before: Vec<usize>,
    variables: Vec<CarriedVariable>,
}

/// A variable whose value passes from one round of a loop to the next.
struct CarriedVariable {
    var: VarId,
    entry: ValueId,
    head: ValueId,
    registers: Carried,
}

impl Surveyor<'_> {
    pub(super) fn open_loop(&mut self, label: Label, body: &[Stmt]) {
        let mut open = self.enter(label, body);
        let exits = self.jumps_in(Jump::Break(label), |this| {
            this.round(&mut open, body);
            open.repeat.end =
                if this.is_live { this.knowledge.reach } else { this.knowledge.code.constant(Range::EMPTY) };
        });
        self.leave(open, exits, None);
    }

    pub(super) fn counted_loop(&mut self, counted: &For) {
        let [first, limit, step] = [&counted.first, &counted.limit, &counted.step].map(|expr| self.value(expr));
        let (last_round, skipping) = self.rounds(counted, first, limit, step);
        let (start, stride) = (self.knowledge.range(first), self.knowledge.range(step));
        let ty = counted.first.scalar();
        let small = Claim::SmallVariable(counted.counter);
        let is_data = self.knowledge.values[first].depends_on_data || self.knowledge.values[limit].depends_on_data;
        let may_be_word = ty == Scalar::U64 && is_data && self.variables.is_tracked(counted.counter);
        let word = may_be_word.then_some(Claim::WordVariable(counted.counter));
        for bound in [first, limit, step] {
            let range = self.knowledge.range(bound);
            self.claim_small(small, ty, range);
            word.into_iter().for_each(|word| _ = self.claim(word, range, Range::of(Scalar::U32)));
        }
        self.claim(Claim::ExactLoop(counted.label), stride, Range::of(ty));

        if counted.may_lack_room_before() {
            let back = if matches!(counted.test, Lt | Le) { Sub } else { Add };
            let before = self.knowledge.code.binary(back, start, stride);
            self.claim(Claim::RoomBefore(counted.label), before, Range::of(ty));
        }

        let mut open = self.enter(counted.label, &counted.body);
        (open.repeat.is_counted, open.repeat.end) = (true, last_round);
        let shifting_outside = std::mem::take(&mut self.shifting_leaves);
        let mut ends_of_rounds = None;
        let mut exits = self.jumps_in(Jump::Break(counted.label), |this| {
            let (op, from) = if matches!(counted.test, Lt | Le) { (Add, Ge) } else { (Sub, Le) };
            let code = &mut this.knowledge.code;
            let (travelled, bounds) = (code.binary(Mul, open.repeat.round, stride), code.bounds(ty));
            let reached = code.binary(op, start, travelled);
            let range = code.step(Op::Meet, reached, bounds);
            let counter = this.derived_leaf(range, &[first, limit]);
            for (test, bound) in [(from, first), (counted.test, limit)] {
                if test == counted.test || this.knowledge.values[bound].leaves != 0 {
                    let holds = this.knowledge.values.binary(test, counter, bound);
                    this.knowledge.assume((holds, true));
                }
            }
            if counted.unroll == Unroll::Never {
                let reach = this.knowledge.reach;
                this.claim(Claim::NoRound(counted.label), reach, Range::EMPTY);
            }
            let range = this.knowledge.range(counter);
            let next = this.knowledge.code.binary(op, range, stride);
            // An `int` may step below 0, where a `usize` could not.
            this.claim_small(small, if ty == Scalar::U64 { Scalar::I64 } else { ty }, next);
            this.claim(Claim::ExactLoop(counted.label), next, Range::of(ty));
            word.into_iter().for_each(|word| _ = this.claim(word, next, Range::of(Scalar::U32)));
            if this.variables.is_tracked(counted.counter) {
                this.variables.set(counted.counter, Content::Holds(counter));
            } else {
                this.claim_small(small, ty, bounds);
            }
            this.round(&mut open, &counted.body);
            open.repeat.shifts_by_counter = this.shifting_leaves & this.knowledge.values[counter].leaves != 0;
            ends_of_rounds = this.edge(open.start);
        });
        self.shifting_leaves |= shifting_outside;

        let is_run_out = exits.is_empty();
        let changes: Vec<_> =
            open.variables.iter().filter(|_| is_run_out).map(|it| (it.var, it.entry, it.registers.change)).collect();
        let changes: Vec<_> =
            changes.into_iter().map(|(var, entry, change)| (var, entry, self.knowledge.code.export(change))).collect();
        exits.extend(ends_of_rounds);
        self.leave(open, exits, Some(Edge { reach: skipping, conditions: Vec::new(), assigned: Vec::new() }));
        changes.into_iter().for_each(|(var, entry, change)| self.note_total_change(var, entry, change, last_round));
    }

    /// An upper bound on the number of the last round, and the reach of the threads that run no round.
    fn rounds(&mut self, counted: &For, first: ValueId, limit: ValueId, step: ValueId) -> (Reg, Reg) {
        let (high, low) = if matches!(counted.test, Lt | Le) { (limit, first) } else { (first, limit) };
        let (distance, step) = (self.knowledge.difference(high, low), self.knowledge.range(step));
        let code = &mut self.knowledge.code;
        let (excluded, zero) = (code.number(matches!(counted.test, Lt | Gt).into()), code.number(0));
        let room = code.binary(Sub, distance, excluded);
        let no_room = code.step(Op::Satisfying(Lt), room, zero);
        let room = code.binary(Max, room, zero);
        (code.binary(Div, room, step), code.step(Op::When, no_room, self.knowledge.reach))
    }

    /// Records by how much all rounds together change `var`. An outer loop needs that to bound, say, a count of the
    /// elements of a matrix.
    fn note_total_change(&mut self, var: VarId, entry: ValueId, change: Reg, last_round: Reg) {
        let Some(exit) = self.variables.value(var) else { return };
        let code = &mut self.knowledge.code;
        let (zero, up_to_one) = (code.number(0), code.constant(Range::EITHER));
        let rounds = code.binary(Add, last_round, up_to_one);
        let rounds = code.step(Op::Join, rounds, zero);
        let total = code.binary(Mul, rounds, change);
        let total = code.step(Op::Join, total, zero);
        self.knowledge.relate(exit, entry, total);
    }

    /// A leaf of the type of `sources`, which depends on data if one of the sources does.
    fn derived_leaf(&mut self, range: Reg, sources: &[ValueId]) -> ValueId {
        let values = &mut self.knowledge.values;
        let is_data = sources.iter().any(|source| values[*source].depends_on_data);
        values.leaf(values[sources[0]].ty, range, if is_data { Dependence::Data } else { Dependence::Thread })
    }

    fn enter(&mut self, label: Label, body: &[Stmt]) -> Open {
        let mut assigned = Vec::new();
        walk::statements(body, &mut |stmt| {
            if let Stmt::Assign { place, .. } = stmt {
                assigned.extend(place.as_var().filter(|var| self.variables.content(*var) != Content::Undeclared));
            }
        });
        assigned.sort();
        assigned.dedup();
        let entry_of = |var: VarId| {
            let ty = self.kernel.place(var).scalar();
            // No thread reads a variable before it is assigned, so any value will do at the entry.
            let entry = self.variables.value(var).unwrap_or_else(|| self.knowledge.values.constant(ty, 0));
            (var, entry, self.knowledge.range(entry), self.knowledge.code.bounds(ty))
        };
        let entries: Vec<_> = assigned.into_iter().map(entry_of).collect();

        let (start, first_value) = (self.mark(), self.knowledge.values.next());
        let repeat = self.knowledge.code.open_loop();
        let carry = |(var, entry, range, bounds)| {
            let (head, never) = (self.knowledge.code.changing(), self.knowledge.code.constant(Range::EMPTY));
            let registers =
                Carried { head, entry: range, back: never, change: never, bounds, stops: never, trend: Trend::Drifts };
            CarriedVariable { var, entry, head: self.derived_leaf(head, &[entry]), registers }
        };
        let variables = entries.into_iter().map(carry).collect();
        let edges_before = self.targets.iter().map(|target| target.edges.len()).collect();
        Open { label, repeat, start, first_value, edges_before, variables }
    }

    /// Surveys the body, and stays at the end of the round.
    fn round(&mut self, open: &mut Open, body: &[Stmt]) {
        open.variables.iter().for_each(|it| self.variables.set(it.var, Content::Holds(it.head)));
        let (first_of_loop, first_of_round) = (open.first_value, self.knowledge.values.next());
        self.within(Jump::Continue(open.label), |this| this.list(body));
        let conditions: Vec<_> =
            self.knowledge.conditions_since(open.start.knowledge).iter().map(|it| it.condition).collect();
        for CarriedVariable { var, head, registers, .. } in open.variables.iter_mut().filter(|_| self.is_live) {
            let back = self.variables.value(*var).expect("a carried variable stays assigned");
            registers.back = self.knowledge.range_here(back);
            registers.change = self.knowledge.difference(back, *head);
            let back = ChoiceArm { conditions: conditions.clone(), value: back };
            let recurrence = Recurrence { head: *head, back, first_of_loop, first_of_round };
            registers.trend = recurrence.trend(&self.knowledge.values);
            if registers.trend == Trend::Drifts {
                registers.stops = recurrence.stops(&mut self.knowledge);
            }
        }
    }

    /// Closes the loop, and merges its `exits`. `around` is the path of the threads that never enter the loop.
    fn leave(&mut self, mut open: Open, mut exits: Vec<Edge>, around: Option<Edge>) {
        let mut targets = std::mem::take(&mut self.targets);
        let outward = targets.iter_mut().zip(&open.edges_before).flat_map(|(target, old)| &mut target.edges[*old..]);
        outward.chain(&mut exits).for_each(|edge| self.carry_out(edge, &open));
        self.targets = targets;

        self.claims.require(Claim::Short(open.label), open.repeat.short);
        open.repeat.carried = open.variables.iter().map(|it| it.registers).collect();
        self.knowledge.code.close_loop(open.repeat);
        exits.extend(around);
        self.merge(open.start, exits);
    }

    /// Removes everything that belongs to a single round from an edge that leaves the loop.
    fn carry_out(&mut self, edge: &mut Edge, open: &Open) {
        edge.reach = open.start.knowledge.reach;
        edge.conditions.retain(|assumed| assumed.height < open.start.knowledge.height);
        for Assigned { value, range, .. } in &mut edge.assigned {
            *range = self.knowledge.code.export(*range);
            if *value >= open.first_value {
                *value = self.derived_leaf(*range, &[*value]);
            }
        }
    }
}
