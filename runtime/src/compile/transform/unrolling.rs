//! Asks for more unrolling than NVRTC would choose, where that is known to pay.

use crate::compile::ir::{ExprKind, For, Kernel, Space, Stmt, Unroll, walk};

/// NVRTC writes out shorter loops whole.
const LEAST_ROUNDS: usize = 128;
const TIMES: usize = 16;
/// NVRTC unrolls a body of fewer operations further by itself, and a longer one hides its own latencies.
const OPERATIONS: std::ops::RangeInclusive<usize> = 12..=32;

/// Unrolls the loops that only compute on a shared tile, as in an n-body kernel. NVRTC takes four rounds at a time,
/// which leaves the special functions and the loads too little to overlap with.
pub fn unroll_over_tiles(kernel: &mut Kernel) {
    walk::statements_mut(&mut kernel.body, &mut |stmt| match stmt {
        Stmt::For(counted) if counted.unroll == Unroll::Freely && computes_on_a_tile(counted) => {
            counted.unroll = Unroll::Times(TIMES);
        }
        _ => {}
    });
}

fn computes_on_a_tile(counted: &For) -> bool {
    let is_long = counted.constant_rounds().is_some_and(|rounds| rounds >= LEAST_ROUNDS && rounds % TIMES == 0);
    let is_straight = |stmt: &Stmt| match stmt {
        Stmt::Assign { place, .. } => place.as_var().is_some(),
        _ => matches!(stmt, Stmt::Line(_) | Stmt::Let(..) | Stmt::Call(_)),
    };
    if !is_long || walk::holds_any(&counted.body, |stmt| !is_straight(stmt)) {
        return false;
    }
    let (mut spaces, mut operations) = (Vec::new(), 0);
    walk::statements(&counted.body, &mut |stmt| stmt.loads(&mut |place, _| spaces.push(place.space())));
    walk::expressions(&counted.body, &mut |expr| {
        operations += usize::from(matches!(expr.kind(), ExprKind::Binary { .. } | ExprKind::Native(..)));
    });
    spaces.contains(&Space::Shared)
        && !spaces.contains(&Space::Global)
        && !spaces.contains(&Space::ReadOnly)
        && OPERATIONS.contains(&operations)
}
