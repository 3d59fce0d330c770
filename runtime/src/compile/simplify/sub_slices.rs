//! Lets the rounds of a loop overlap though each takes a sub-slice by data, as in `&x[columns[k] * 4..][..4]`.
//!
//! The check of a sub-slice ends a thread at once, and no load moves past it. So deferred copies of the checks come
//! first, and a thread that fails one goes on with 0 in place of the number from data. The checks themselves stay, which
//! keeps the accesses safe. The prover drops them, unless the slice is too short even for a start at 0.

use crate::compile::ir::BinaryOp::BitAnd;
use crate::compile::ir::{CheckStmt, DataFlow, Expr, Init, Kernel, Scalar, Stmt, Unroll, VarId, leaves_early, walk};
use std::slice;

/// The most rounds of an inner loop that NVRTC can be expected to write out.
const FEW_ROUNDS: usize = 16;
/// How many statements may lie between a number's declaration and its check.
const REACH: usize = 16;

pub fn defer_sub_slices(kernel: &mut Kernel) {
    let (flow, mut body) = (DataFlow::of(kernel), std::mem::take(&mut kernel.body));
    in_list(kernel, &flow, &mut body, false);
    kernel.body = body;
}

fn in_list(kernel: &mut Kernel, flow: &DataFlow, list: &mut Vec<Stmt>, overlaps: bool) {
    for stmt in list.iter_mut() {
        let overlaps = if stmt.is_loop() { can_overlap(kernel, stmt) } else { overlaps };
        stmt.bodies_mut().into_iter().for_each(|body| in_list(kernel, flow, body, overlaps));
    }
    // Going backwards keeps the earlier positions valid.
    for position in (0..list.len()).rev().filter(|_| overlaps) {
        if let Some((declaration, var)) = number_of_a_sub_slice(flow, &list[..=position]) {
            defer(kernel, flow, list, declaration, position, var);
        }
    }
}

fn can_overlap(kernel: &Kernel, repeated: &Stmt) -> bool {
    let Stmt::For(counted) = repeated else { return false };
    let waits = |stmt: &Stmt| match stmt {
        Stmt::For(inner) => inner.constant_rounds().is_none_or(|rounds| rounds > FEW_ROUNDS),
        Stmt::Native { native, .. } => !native.effects.is_copy && !native.effects.is_atomic,
        _ => stmt.is_loop(),
    };
    let is_usual = counted.unroll != Unroll::Never && kernel.may_copy(&counted.body, 1);
    is_usual && !leaves_early(&counted.body, counted.label) && !walk::holds_any(&counted.body, waits)
}

/// The check, if `stmt` is one of a range that depends on no data but `var`, and can be evaluated anywhere.
fn range_check<'a>(flow: &DataFlow, stmt: &'a Stmt, var: VarId) -> Option<&'a CheckStmt> {
    let Stmt::Check(check @ CheckStmt { passed: None, holds, values, .. }) = stmt else { return None };
    let is_range = values.len() == 3 && values.iter().all(|value| value.scalar() == Scalar::U64) && holds.mentions(var);
    let is_plain = stmt.expressions().into_iter().all(Expr::is_harmless);
    let has_other_data = holds.any(&mut |node| node.as_var().is_some_and(|other| other != var) && flow.is_data(node));
    (is_range && is_plain && !has_other_data).then_some(check)
}

/// The position of a declaration and its variable, if the last of `list` is a range's check and the first statement to
/// use that variable. An earlier use could be a check that lowering counts on later.
fn number_of_a_sub_slice(flow: &DataFlow, list: &[Stmt]) -> Option<(usize, VarId)> {
    let (check @ Stmt::Check(_), earlier) = list.split_last()? else { return None };
    earlier.iter().enumerate().rev().take(REACH).find_map(|(position, stmt)| {
        let Stmt::Let(var, Init::Value(value)) = stmt else { return None };
        let is_loaded =
            value.scalar().is_integer() && !value.is_pointer() && value.reads_memory() && flow.is_fixed(*var);
        range_check(flow, check, *var).filter(|_| is_loaded)?;
        let mut is_used = false;
        walk::expressions(&earlier[position + 1..], &mut |node| is_used |= node.as_var() == Some(*var));
        (!is_used).then_some((position, *var))
    })
}

/// Defers the checks of `var` that start at `position`.
fn defer(kernel: &mut Kernel, flow: &DataFlow, list: &mut Vec<Stmt>, declaration: usize, position: usize, var: VarId) {
    let loaded = kernel.add_variable(kernel.variable(var).clone());
    kernel.rename(slice::from_mut(&mut list[declaration]), &[(var, loaded)].into_iter().collect(), &Default::default());
    let (loaded, mut deferred, mut flags) = (kernel.place(loaded), Vec::new(), Vec::new());
    let code = list[position..].iter().filter(|stmt| !matches!(stmt, Stmt::Line(_)));
    for check in code.map_while(|stmt| range_check(flow, stmt, var)) {
        let flag = kernel.add_local("ok", Scalar::Bool, false);
        let (holds, values) =
            (check.holds.with(var, &loaded), check.values.iter().map(|it| it.with(var, &loaded)).collect());
        deferred.push(Stmt::Check(CheckStmt { site: check.site, holds, values, passed: Some(flag) }));
        flags.push(kernel.place(flag));
    }
    // The prover learns nothing from flags that stand alone or in a `&&`.
    let passed = flags.into_iter().reduce(|all, flag| all.binary(BitAnd, &flag)).expect("there is a check");
    let value = passed.not().select(&Expr::word(loaded.ty().clone(), 0), &loaded);
    list.splice(position..position, deferred.into_iter().chain([Stmt::Let(var, Init::Value(value))]));
}
