//! Follows who owns and who points into each array, through every path, to find the slot for each run of a declaration.
//!
//! A *run* is one execution of a declaration. It takes the lowest slot that nobody owns, as on the simulator. Whatever
//! still points into that slot is *stale* from then on. Rust lets nothing use such a pointer, so a use means that
//! lowering lost track of an owner, or made a copy that lives too briefly. The kernel is then refused.

use super::pools::pools;
use super::{Arrays, Conflict};
use crate::compile::ir::{Expr, ExprKind, Jump, Kernel, Label, Location, Reach, Stmt, VarId, walk};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The most [`World`]s that a pool may have at one point. A kernel with more is refused.
const MOST_WORLDS: usize = 2048;

/// The slots that one run of a declaration may get. A run without an entry gets slot 0.
#[derive(Default)]
pub struct Choice {
    pub slots: BTreeSet<usize>,
    /// The owners that may hold another array of the same declaration when the run starts.
    pub rivals: BTreeSet<VarId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pointee {
    Slot(usize),
    Stale,
}

/// The slots of one declaration.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PoolId(usize);

/// Where each variable points within one pool, on one path through the kernel.
type World = BTreeMap<VarId, Pointee>;

/// The possible worlds of each pool that anything points into.
#[derive(Clone, Default, PartialEq)]
struct Pointers(BTreeMap<PoolId, Rc<BTreeSet<World>>>);

impl Pointers {
    fn worlds(&self, pool: PoolId) -> Rc<BTreeSet<World>> {
        self.0.get(&pool).cloned().unwrap_or_else(|| Rc::new([World::new()].into()))
    }

    /// The variables that point into some pool in some world.
    fn variables(&self) -> BTreeSet<VarId> {
        self.0.values().flat_map(|worlds| worlds.iter()).flat_map(World::keys).copied().collect()
    }

    fn set(&mut self, pool: PoolId, worlds: BTreeSet<World>) {
        match worlds.iter().all(World::is_empty) {
            true => self.0.remove(&pool),
            false => self.0.insert(pool, worlds.into()),
        };
    }
}

/// The state where two paths meet. `None` stands for a path that no thread takes.
fn merged(first: Option<Pointers>, second: Option<Pointers>) -> Option<Pointers> {
    let (Some(first), Some(second)) = (&first, &second) else { return first.or(second) };
    let mut both = first.clone();
    for &pool in first.0.keys().chain(second.0.keys()) {
        let (left, right) = (first.worlds(pool), second.worlds(pool));
        if !Rc::ptr_eq(&left, &right) {
            both.set(pool, left.union(&right).cloned().collect());
        }
    }
    Some(both)
}

pub fn choose(kernel: &Kernel, arrays: &Arrays) -> Result<FxHashMap<VarId, Choice>, Conflict> {
    let reach = Reach::of(kernel);
    let pools = pools(kernel, arrays, &reach);
    let mut follower = Follower {
        kernel,
        owners: &arrays.owners,
        pools_of: FxHashMap::default(),
        runs: pools.iter().flatten().copied().collect(),
        in_scope: Vec::new(),
        positions: FxHashMap::default(),
        landings: FxHashMap::default(),
        loop_heads: FxHashMap::default(),
        choices: FxHashMap::default(),
        at: kernel.at,
    };
    for (pool, runs) in (0..).map(PoolId).zip(&pools) {
        let mut pending = runs.clone();
        while let Some(var) = pending.pop() {
            let known = follower.pools_of.entry(var).or_default();
            if known.last() != Some(&pool) {
                known.push(pool);
                pending.extend(reach.receivers(var));
            }
        }
    }
    if !pools.is_empty() {
        follower.list(&kernel.body, Some(Pointers::default()))?;
    }
    Ok(follower.choices)
}

/// The target of a `break` or a `continue`.
struct Landing {
    /// How many of the variables in scope stay in scope.
    staying: usize,
    /// The merged state of the jumps to this target so far.
    state: Option<Pointers>,
}

struct Follower<'a> {
    kernel: &'a Kernel,
    owners: &'a FxHashSet<VarId>,
    /// The pools that each variable may point into.
    pools_of: FxHashMap<VarId, Vec<PoolId>>,
    runs: FxHashSet<VarId>,
    /// The variables in scope that may point into a pool, in order of declaration.
    in_scope: Vec<VarId>,
    /// The position that each variable has in `in_scope` while it is in scope.
    positions: FxHashMap<VarId, usize>,
    /// One for each `break` and `continue` that is possible here.
    landings: FxHashMap<Jump, Landing>,
    /// The state at the head of each loop. It is kept between the rounds of an outer loop, so that an inner loop need
    /// not start over.
    loop_heads: FxHashMap<Label, Pointers>,
    choices: FxHashMap<VarId, Choice>,
    at: Location,
}

type Followed = Result<Option<Pointers>, Conflict>;

impl Follower<'_> {
    fn list(&mut self, list: &[Stmt], mut state: Option<Pointers>) -> Followed {
        let outer = self.in_scope.len();
        for (stmt, unused_afterwards) in list.iter().zip(self.last_uses(list)) {
            let Some(before) = state.take() else { break };
            state = self.statement(stmt, before)?.map(|state| self.without(&unused_afterwards, state));
        }
        Ok(self.end_scope(outer, state))
    }

    /// For each statement, the pointers of this list that no later one mentions. Forgetting those pointers keeps the
    /// worlds small.
    fn last_uses(&self, list: &[Stmt]) -> Vec<Vec<VarId>> {
        let declared = list.iter().filter_map(Stmt::declared);
        let mut open: FxHashSet<_> =
            declared.filter(|it| self.pools_of.contains_key(it) && !self.owners.contains(it)).collect();
        let mut last_uses = vec![Vec::new(); list.len()];
        for (stmt, unused_afterwards) in list.iter().zip(&mut last_uses).rev() {
            if !open.is_empty() {
                let mut note = |var: Option<VarId>| unused_afterwards.extend(var.filter(|var| open.remove(var)));
                walk::expressions(std::slice::from_ref(stmt), &mut |expr| note(expr.as_var()));
                note(stmt.declared());
            }
        }
        last_uses
    }

    fn end_scope(&mut self, outer: usize, state: Option<Pointers>) -> Option<Pointers> {
        let state = state.map(|state| self.without(&self.in_scope[outer..], state));
        self.in_scope.truncate(outer);
        state
    }

    /// The state after a jump that keeps only the first `staying` variables in scope. Few of the others still point
    /// into a pool, so it is faster to go through the state's variables than through all that leave scope.
    fn leaving_scopes(&self, staying: usize, state: Pointers) -> Pointers {
        let is_left = |var: &VarId| {
            self.positions.get(var).is_some_and(|&at| at >= staying && self.in_scope.get(at) == Some(var))
        };
        let left: Vec<VarId> = state.variables().into_iter().filter(is_left).collect();
        self.without(&left, state)
    }

    fn without(&self, variables: &[VarId], mut state: Pointers) -> Pointers {
        variables.iter().for_each(|var| self.assign(*var, &[None], &mut state));
        state
    }

    fn statement(&mut self, stmt: &Stmt, mut state: Pointers) -> Followed {
        self.check(stmt, &state)?;
        let outer = self.in_scope.len();
        let declared = stmt.declared().into_iter().chain(stmt.declared_inside());
        for var in declared.filter(|var| self.pools_of.contains_key(var)) {
            self.positions.insert(var, self.in_scope.len());
            self.in_scope.push(var);
        }
        if let Some(run) = stmt.declared().filter(|var| self.runs.contains(var)) {
            self.take_slot(run, &mut state);
        }
        for (pointer, value) in stmt.assignments().into_iter().filter(|(_, value)| value.is_pointer()) {
            self.assign(pointer, &sources(value), &mut state);
        }
        match stmt {
            Stmt::Line(at) => self.at = *at,
            Stmt::If { then, otherwise, .. } => {
                return Ok(merged(self.list(then, Some(state.clone()))?, self.list(otherwise, Some(state))?));
            }
            Stmt::Break(_) | Stmt::Continue(_) | Stmt::Return => {
                if let Some((jump, landing)) = Jump::of(stmt).and_then(|jump| self.landings.remove_entry(&jump)) {
                    let brought = self.leaving_scopes(landing.staying, state);
                    self.landings.insert(jump, Landing { state: merged(landing.state, Some(brought)), ..landing });
                }
                return Ok(None);
            }
            Stmt::Check(check) if check.passed.is_none() && check.holds.as_bool() == Some(false) => return Ok(None),
            _ => {}
        }
        let Some(label) = stmt.label() else { return Ok(Some(state)) };
        let body = stmt.bodies()[0];
        let after = self.catching(Jump::Break(label), |this| match stmt {
            Stmt::For(_) => this.rounds(label, body, state),
            Stmt::Loop { .. } => this.rounds(label, body, state).map(|_| None),
            _ => this.list(body, Some(state)),
        })?;
        Ok(self.end_scope(outer, after))
    }

    /// The state after `follow`, merged with the state at each `jump` that `follow` meets.
    fn catching(&mut self, jump: Jump, follow: impl FnOnce(&mut Self) -> Followed) -> Followed {
        self.landings.insert(jump, Landing { staying: self.in_scope.len(), state: None });
        let at_the_end = follow(self)?;
        Ok(merged(at_the_end, self.landings.remove(&jump).and_then(|landing| landing.state)))
    }

    /// The state at the head of a loop, over all its rounds.
    fn rounds(&mut self, label: Label, body: &[Stmt], entry: Pointers) -> Followed {
        let mut head = merged(Some(entry), self.loop_heads.remove(&label));
        loop {
            let after_a_round = self.catching(Jump::Continue(label), |this| this.list(body, head.clone()))?;
            let next = merged(head.clone(), after_a_round);
            if next == head {
                self.loop_heads.extend(next.map(|state| (label, state)));
                return Ok(head);
            }
            head = next;
        }
    }

    fn take_slot(&mut self, run: VarId, state: &mut Pointers) {
        let (pool, choice) = (self.pools_of[&run][0], self.choices.entry(run).or_default());
        let take = |world: &World| {
            let owned: Vec<_> = world.iter().filter(|(var, _)| self.owners.contains(var)).collect();
            let is_free = |slot: &usize| owned.iter().all(|(_, target)| **target != Pointee::Slot(*slot));
            let slot = (0..owned.len()).find(is_free).unwrap_or(owned.len());
            choice.slots.insert(slot);
            choice.rivals.extend(owned.iter().map(|(var, _)| **var));

            let mut world = world.clone();
            world.values_mut().filter(|target| **target == Pointee::Slot(slot)).for_each(|it| *it = Pointee::Stale);
            world.insert(run, Pointee::Slot(slot));
            world
        };
        state.set(pool, state.worlds(pool).iter().map(take).collect());
    }

    /// Makes `pointer` point where any one of `sources` does.
    fn assign(&self, pointer: VarId, sources: &[Option<VarId>], state: &mut Pointers) {
        for &pool in self.pools_of.get(&pointer).into_iter().flatten() {
            let Some(before) = state.0.get(&pool) else { continue };
            let mut after = BTreeSet::new();
            for (world, source) in before.iter().flat_map(|world| sources.iter().map(move |source| (world, source))) {
                let mut world = world.clone();
                match source.and_then(|source| world.get(&source).copied()) {
                    Some(target) => world.insert(pointer, target),
                    None => world.remove(&pointer),
                };
                after.insert(world);
            }
            state.set(pool, after);
        }
    }

    /// Refuses a statement that reads or writes through a stale pointer. Copying a stale pointer does no harm.
    fn check(&self, stmt: &Stmt, state: &Pointers) -> Result<(), Conflict> {
        let mut used = Vec::new();
        for expr in stmt.expressions() {
            let is_copied = expr.is_pointer() && !matches!(stmt, Stmt::Native { .. });
            let copied = if is_copied { expr.roots() } else { Vec::new() };
            expr.visit(&mut |node| used.extend(node.as_var().filter(|var| !copied.contains(var))));
        }
        used.extend(stmt.declared());
        for var in used {
            for worlds in self.pools_of.get(&var).into_iter().flatten().filter_map(|pool| state.0.get(pool)) {
                let problem = if worlds.len() > MOST_WORLDS {
                    "arrays of one declaration change owners in too many ways here: keep them in fewer variables"
                } else if worlds.iter().any(|world| world.get(&var) == Some(&Pointee::Stale)) {
                    "on the GPU this refers to a temporary whose memory has been used again: give the temporary a `let`"
                } else {
                    continue;
                };
                return Err(Conflict {
                    at: self.at,
                    message: format!("`{}`: {problem}", self.kernel.variable(var).name),
                });
            }
        }
        Ok(())
    }
}

/// The variables that a pointer may have been taken from. `None` stands for null.
fn sources(pointer: &Expr) -> Vec<Option<VarId>> {
    match pointer.kind() {
        ExprKind::Select { then, otherwise, .. } => [sources(then), sources(otherwise)].concat(),
        _ if pointer.roots().is_empty() => vec![None],
        _ => pointer.roots().into_iter().map(Some).collect(),
    }
}
