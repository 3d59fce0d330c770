//! Gives a pipeline its rings.
//!
//! Tiles that are used together share a ring, which saves waits. Tiles with a loop over elements between their uses do
//! not, so each is freed early. Warps can then drift apart, and one multiplies while another computes. With keys and
//! values in one ring, attention would take a fifth longer.

use super::natives::{self, Ring, Window};
use super::rounds::{self, RingSteps};
use super::{Notes, Pipeline, Source, copies_of};
use crate::compile::ir::BinaryOp::{Add, Rem};
use crate::compile::ir::{
    Expr, Init, Kernel, Label, Reach, RingKind, Scalar, SharedArray, SharedLength, Space, Stmt, TileRole, Type, Unroll,
    VarId, Variable, rounds_ahead, walk,
};
use rustc_hash::FxHashSet;

/// The sources that share a ring.
struct Group<'a> {
    sources: Vec<&'a Source>,
    /// The variables that may point to their tiles.
    pointers: FxHashSet<VarId>,
    /// How many loops over elements precede the first use and the last.
    phases: Option<(usize, usize)>,
}

pub fn add(kernel: &mut Kernel, reach: &Reach, notes: &Notes, pipeline: &Pipeline) {
    let (Some((early_step, _)), Some((step, round)), Some(warp)) =
        (counted_loop(kernel, pipeline.first_fills), counted_loop(kernel, pipeline.rounds), notes.warp)
    else {
        return;
    };
    let groups = groups(kernel, reach, notes, pipeline, round);
    let (warp, fills, ahead) = (kernel.place(warp), kernel.place(pipeline.fills), rounds_ahead(pipeline.stages));
    let count = |step: &Expr| step.binary(Rem, &Expr::usize(2 * pipeline.stages)).cast(Scalar::U32);

    let (mut open, mut first_fills, mut steps) = (vec![Stmt::Line(pipeline.at)], Vec::new(), Vec::new());
    let (mut drain, mut close) = (Vec::new(), vec![natives::barrier().into()]);
    for Group { sources, pointers, .. } in groups {
        let ring = declare(kernel, pipeline, sources[0], &mut open);
        let fill = |step: &Expr, is_wanted: &Expr, window: fn(&Source) -> &Window| {
            let copies = Vec::from_iter(sources.iter().map(|it| (&it.stream, window(it))));
            ring.fill(&warp, &count(step), is_wanted, &copies)
        };
        open.push(ring.call("open", TileRole::Open(ring.kind), None));
        // The first fills find their slots free, and so need no claim.
        first_fills.push(fill(&early_step, &Expr::bool(true), |source| &source.first));
        first_fills.push(ring.call("commit", TileRole::Ring, Some(&count(&early_step))));
        let later = step.binary(Add, &Expr::usize(ahead));
        let if_it_fills = |method, role| {
            let then = vec![ring.call(method, role, Some(&count(&later)))];
            Stmt::If { condition: fills.clone(), then, otherwise: Vec::new() }
        };
        steps.push(RingSteps {
            pointers,
            claim: if_it_fills("claim", TileRole::Wait),
            commit: if_it_fills("commit", TileRole::Ring),
            fill: fill(&later, &fills, |source| &source.next),
            is_ahead: ahead > 0,
            wait: ring.call("await", TileRole::Wait, Some(&count(&step))),
            release: ring.call("release", TileRole::Ring, Some(&count(&step))),
        });
        drain.push(ring.call("drain", TileRole::Ring, None));
        drain.extend(sources.iter().map(|source| natives::keep_until_here(&source.stream.slots)));
        close.push(ring.call("close", TileRole::Close, None));
    }
    open.push(natives::barrier().into());

    let skip = kernel.new_label();
    walk::replace_statements(&mut kernel.body, &mut |mut stmt, out| match &mut stmt {
        Stmt::For(early) if early.label == pipeline.first_fills => {
            early.body.append(&mut first_fills);
            out.append(&mut open);
            out.push(stmt);
        }
        Stmt::For(rounds) if rounds.label == pipeline.rounds => {
            // In a round that only multiplies, the loop's own instructions count. Four rounds at a time save another 4%
            // with `mma.sync` where they make a whole turn of the ring.
            if rounds.unroll == Unroll::Freely && !walk::holds_any(&rounds.body, Stmt::is_loop) {
                rounds.unroll = Unroll::Times(if pipeline.stages == 4 { 4 } else { 2 });
            }
            rounds::drain_before_exits(rounds, &drain, &close);
            let is_a_tile = |stmt: &Stmt| pipeline.sources.iter().any(|source| stmt.declared() == Some(source.tile));
            let first = rounds.body.iter().rposition(is_a_tile).map_or(rounds.body.len(), |last| last + 1);
            rounds::place_steps(rounds, first, skip, &steps);
            out.push(stmt);
            out.append(&mut close);
        }
        _ => out.push(stmt),
    });
}

/// The counter and the body of the loop with this `label`.
fn counted_loop(kernel: &Kernel, label: Label) -> Option<(Expr, &[Stmt])> {
    let mut found = None;
    walk::statements(&kernel.body, &mut |stmt| match stmt {
        Stmt::For(counted) if counted.label == label => {
            found = Some((kernel.place(counted.counter), &counted.body[..]))
        }
        _ => {}
    });
    found
}

fn groups<'a>(kernel: &Kernel, reach: &Reach, notes: &Notes, pipeline: &'a Pipeline, round: &[Stmt]) -> Vec<Group<'a>> {
    let mut groups: Vec<Group> = Vec::new();
    for source in &pipeline.sources {
        let pointers = FxHashSet::from_iter(copies_of(source.tile, kernel, reach));
        let (mut phase, mut phases) = (0, None);
        walk::statements(round, &mut |stmt| {
            phase += usize::from(notes.is_over_elements(stmt));
            if rounds::uses_tile(stmt, &pointers) {
                phases = Some((phases.map_or(phase, |(first, _)| first), phase));
            }
        });
        let is_aligned = |source: &Source| source.stream.map.is_some();
        match groups.iter_mut().find(|it| it.phases == phases && is_aligned(it.sources[0]) == is_aligned(source)) {
            Some(group) => {
                group.sources.push(source);
                group.pointers.extend(pointers);
            }
            None => groups.push(Group { sources: vec![source], pointers, phases }),
        }
    }
    groups
}

/// Adds the barriers of a ring that is named after its `first` source, and pushes the declaration of its counts.
fn declare(kernel: &mut Kernel, pipeline: &Pipeline, first: &Source, out: &mut Vec<Stmt>) -> Ring {
    let (name, word, len) = (&first.stream.name, Type::from(Scalar::U64), 2 * pipeline.stages);
    let ty = word.clone().array(len);
    let barriers =
        kernel.add_variable(Variable { name: format!("{name}_barriers"), ty, space: Space::Shared, mutable: true });
    kernel.shared.push(SharedArray::new(barriers, pipeline.at, word, SharedLength::Constant(len)));
    let counts = kernel.add_local(format!("{name}_counts"), Type::from(Scalar::U32).array(2), true);
    out.push(Stmt::Let(counts, Init::Zero));
    let kind = RingKind { stages: pipeline.stages, is_aligned: first.stream.map.is_some() };
    Ring { kind, state: [barriers, counts].map(|array| kernel.place(array).index(&Expr::usize(0)).address()) }
}
