//! Loads an index one round before it is checked.
//!
//! In a loop that scatters, each round waits for its load, then checks, then branches around its store or atomic, and
//! NVRTC moves no load across that. With the next load already under way, the check takes no time of its own.

use super::long_loops::new_variable;
use crate::ir::BinaryOp::*;
use crate::ir::{Expr, ExprKind, For, Init, Kernel, Space, Stmt, Unroll, VarId};

/// Gives what must come before the loop. Every thread that starts the loop must run all its rounds.
///
/// Only the declarations that the body starts with are moved. No check stands before them, so they are safe in each round.
pub fn load_ahead(kernel: &mut Kernel, counted: &mut For) -> Vec<Stmt> {
    let (mut before, mut declared, mut reloads) = (Vec::new(), Vec::new(), Vec::new());
    let leading = counted.body.iter().take_while(|stmt| matches!(stmt, Stmt::Line(_) | Stmt::Let(..))).count();
    let (counter, op) = (kernel.place(counted.counter), if matches!(counted.test, Lt | Le) { Add } else { Sub });
    let next = counter.binary_with(op, &counted.step.cast(counter.scalar()), true);
    for stmt in counted.body[..leading].iter_mut().filter(|_| counted.exact) {
        let Stmt::Let(var, init) = stmt else { continue };
        let is_fixed =
            |var: VarId| var == counted.counter || !(kernel.variable(var).mutable || declared.contains(&var));
        if let Init::Value(value) = init
            && is_read_only_load(value, &is_fixed)
        {
            let in_round = |at: &Expr| {
                let goes_on = at.binary(counted.test, &counted.limit);
                goes_on.select(&replaced(value, counted.counter, at), &Expr::word(value.scalar(), 0))
            };
            let ahead = new_variable(kernel, "ahead", value.scalar(), true);
            before.push(Stmt::Let(ahead, Init::Value(in_round(&counted.first))));
            reloads.push(Stmt::Assign { place: kernel.place(ahead), value: in_round(&next) });
            *value = kernel.place(ahead);
        }
        declared.push(*var);
    }
    if !reloads.is_empty() && counted.unroll == Unroll::Freely {
        // Two rounds take turns with their registers. A copy from one to the other would wait for the load.
        counted.unroll = Unroll::Twice;
    }
    counted.body.splice(leading..leading, reloads);
    before
}

/// Whether `value` is a scalar that reads memory, and nothing that can change.
fn is_read_only_load(value: &Expr, is_fixed: &dyn Fn(VarId) -> bool) -> bool {
    let is_load = |expr: &Expr| matches!(expr.kind(), ExprKind::Index(..));
    let may_change = |expr: &Expr| match expr.as_var() {
        Some(var) => !is_fixed(var),
        None => is_load(expr) && expr.space() != Space::ReadOnly,
    };
    value.ty().as_scalar().is_some() && value.any(&mut |expr| is_load(expr)) && !value.any(&mut |expr| may_change(expr))
}

fn replaced(expr: &Expr, var: VarId, by: &Expr) -> Expr {
    match expr.kind() {
        ExprKind::Var(found, _) if *found == var => by.clone(),
        // `Expr::index` would add indices up, which in 32 bits might overflow.
        ExprKind::Index(base, index) => {
            Expr::new(expr.ty().clone(), ExprKind::Index(replaced(base, var, by), replaced(index, var, by)))
        }
        _ => expr.map_operands(|operand| replaced(operand, var, by)),
    }
}
