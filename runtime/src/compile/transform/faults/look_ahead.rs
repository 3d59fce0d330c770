//! Loads an index some rounds before it is checked.
//!
//! In a loop that scatters, each round waits for its load, then checks, then branches around its store or atomic, and
//! NVRTC moves no load across that branch. Starting the loads of later rounds early hides that wait.

use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{Expr, ExprKind, For, Init, Kernel, Space, Stmt, Unroll, VarId};
use rustc_hash::FxHashSet;

/// How many loads a thread keeps under way. On an H100, more loads gain nothing.
const IN_FLIGHT: usize = 4;

/// Moves the loads of `counted` to earlier rounds, and gives the statements that must come before the loop. Every
/// thread that starts the loop must run all its rounds.
pub fn load_ahead(kernel: &mut Kernel, counted: &mut For) -> Vec<Stmt> {
    let leading = counted.body.iter().take_while(|stmt| matches!(stmt, Stmt::Line(_) | Stmt::Let(..))).count();
    let loads = movable_loads(kernel, counted, leading);
    if loads.is_empty() || !counted.exact {
        return Vec::new();
    }
    let depth = (IN_FLIGHT / loads.len()).max(1);

    // The counter of the round that is loaded next. It stays at the value after the last round, which fits its type.
    let next_var = kernel.add_local("next", counted.first.scalar(), true);
    let (next, op) = (kernel.place(next_var), if matches!(counted.test, Lt | Le) { Add } else { Sub });
    let goes_on = next.binary(counted.test, &counted.limit);
    let stepped = next.binary_with(op, &counted.step.cast(next.scalar()), true);
    let advance = Stmt::Assign { place: next.clone(), value: goes_on.select(&stepped, &next) };

    let (mut first_rounds, mut reloads) = (vec![Vec::new(); depth], Vec::new());
    for Load { position, var, value } in loads {
        let load = goes_on.select(&value.with(counted.counter, &next), &Expr::word(value.scalar(), 0));
        let mut queue = Vec::new();
        for round in &mut first_rounds {
            let ahead = kernel.add_local("ahead", value.scalar(), true);
            round.push(Stmt::Let(ahead, Init::Value(load.clone())));
            queue.push(kernel.place(ahead));
        }
        counted.body[position] = Stmt::Let(var, Init::Value(queue[0].clone()));
        queue.push(load);
        reloads.extend(queue.windows(2).map(|pair| Stmt::Assign { place: pair[0].clone(), value: pair[1].clone() }));
    }
    if counted.unroll == Unroll::Freely {
        // Unrolling lets each round use its own register. A copy from one register to the next would wait for the load.
        counted.unroll = Unroll::Times(depth.max(2));
    }
    counted.body.splice(leading..leading, reloads.into_iter().chain([advance.clone()]));
    let filling = first_rounds.into_iter().flat_map(|round| round.into_iter().chain([advance.clone()]));
    [Stmt::Let(next_var, Init::Value(counted.first.clone()))].into_iter().chain(filling).collect()
}

/// The statement `let var = value` at `position` in a loop's body.
struct Load {
    position: usize,
    var: VarId,
    value: Expr,
}

/// The loads among the `leading` declarations of the body. No check stands before those loads, so they are safe in each
/// round.
fn movable_loads(kernel: &Kernel, counted: &For, leading: usize) -> Vec<Load> {
    let (mut loads, mut declared) = (Vec::new(), FxHashSet::default());
    for (position, stmt) in counted.body[..leading].iter().enumerate() {
        let Stmt::Let(var, init) = stmt else { continue };
        let is_fixed =
            |var: VarId| var == counted.counter || !(kernel.variable(var).mutable || declared.contains(&var));
        if let Init::Value(value) = init
            && is_read_only_load(value, &is_fixed)
        {
            loads.push(Load { position, var: *var, value: value.clone() });
        }
        declared.insert(*var);
    }
    loads
}

/// Whether `value` is a scalar that reads read-only memory, and depends on nothing that can change.
fn is_read_only_load(value: &Expr, is_fixed: &dyn Fn(VarId) -> bool) -> bool {
    let is_load = |expr: &Expr| matches!(expr.kind(), ExprKind::Index { .. });
    let may_change = |expr: &Expr| match expr.as_var() {
        Some(var) => !is_fixed(var),
        None => is_load(expr) && expr.space() != Space::ReadOnly,
    };
    value.ty().as_scalar().is_some() && value.any(&mut |expr| is_load(expr)) && !value.any(&mut |expr| may_change(expr))
}
