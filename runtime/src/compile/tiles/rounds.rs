//! Puts the steps of a pipeline's rings into the body of its loop.

use super::role_of;
use crate::compile::ir::{CallStmt, For, Jump, Label, Stmt, TileRole, VarId, walk};
use rustc_hash::FxHashSet;

/// What each round does for one ring.
pub struct RingSteps {
    /// The variables that may point to the ring's tiles.
    pub pointers: FxHashSet<VarId>,
    pub claim: Stmt,
    pub fill: Stmt,
    pub commit: Stmt,
    /// Whether the fill is for a later round than this one.
    pub is_ahead: bool,
    pub wait: Stmt,
    pub release: Stmt,
}

/// Whether `stmt` is a native of tiles, and is given a tile that one of the `pointers` leads to.
pub fn uses_tile(stmt: &Stmt, pointers: &FxHashSet<VarId>) -> bool {
    role_of(stmt).is_some()
        && stmt.expressions().iter().flat_map(|expr| expr.roots()).any(|root| pointers.contains(&root))
}

/// Puts `drain` before each jump out of the loop, and `close` too unless the jump lands on the one after the loop.
pub fn drain_before_exits(For { label: own, body, .. }: &mut For, drain: &[Stmt], close: &[Stmt]) {
    let mut inside = FxHashSet::default();
    walk::statements(body, &mut |stmt| inside.extend(stmt.label()));
    walk::replace_statements(body, &mut |stmt, out| {
        match Jump::of(&stmt) {
            None => {}
            Some(Jump::Break(label) | Jump::Continue(label)) if inside.contains(&label) => {}
            Some(Jump::Continue(label)) if label == *own => {}
            Some(Jump::Break(label)) if label == *own => out.extend_from_slice(drain),
            Some(_) => out.extend(drain.iter().chain(close).cloned()),
        }
        out.push(stmt);
    });
}

/// Places the `steps` among the statements from `first` on. A tile is awaited just before its first use, and released just
/// after its last. `skip` is a label that is not in use.
pub fn place_steps(For { label, body, .. }: &mut For, first: usize, skip: Label, steps: &[RingSteps]) {
    let mut users = body.split_off(first);
    // A `continue` must not skip a step, so it only leaves a block.
    if Jump::Continue(*label).occurs_in(&users) {
        Jump::Continue(*label).replace_in(&mut users, Jump::Break(skip));
        users = vec![Stmt::Block { label: skip, body: users }];
    }
    for ring in steps {
        let is_use = |stmt: &Stmt| stmt.any(&mut |inner| uses_tile(inner, &ring.pointers));
        let (list, position) = find_use(&mut users, &is_use, false);
        // Starting a copy takes long enough to idle the tensor cores, unless they have work already.
        let starts_a_product = matches!(list.get(position).and_then(role_of), Some(TileRole::Product { .. }));
        let RingSteps { claim, fill, commit, wait, .. } = ring;
        if starts_a_product && ring.is_ahead {
            let is_its_end = |stmt: &Stmt| role_of(stmt) == Some(TileRole::ProductEnd);
            let end = position + list[position..].iter().position(is_its_end).expect("a product ends in its own list");
            list.insert(end + 1, commit.clone());
            list.insert(end, fill.clone());
            list.splice(position..position, [claim, wait].map(Stmt::clone));
        } else {
            list.splice(position..position, [claim, fill, commit, wait].map(Stmt::clone));
        }
        let (list, position) = find_use(&mut users, &is_use, true);
        list.insert(list.len().min(position + 1), ring.release.clone());
    }
    body.extend(users);
}

/// The innermost list that each round runs through to its first use, or to its last, and the position of the statement
/// that holds this use. Without a use, that is the end of `list`.
fn find_use<'a>(list: &'a mut Vec<Stmt>, is_use: &impl Fn(&Stmt) -> bool, is_last: bool) -> (&'a mut Vec<Stmt>, usize) {
    let found = if is_last { list.iter().rposition(is_use) } else { list.iter().position(is_use) };
    let runs_to_its_end = |position: &usize| match &list[*position] {
        Stmt::Block { label, body } | Stmt::Call(CallStmt { label, body, .. }) => !Jump::Break(*label).occurs_in(body),
        _ => false,
    };
    let (inner, end) = (found.filter(runs_to_its_end), list.len());
    match inner {
        Some(position) => find_use(list[position].bodies_mut().remove(0), is_use, is_last),
        None => (list, found.unwrap_or(end)),
    }
}
