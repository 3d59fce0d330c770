//! Whether a kernel may read global memory that it has written.
//!
//! Such a kernel gets no `__restrict__`. NVRTC 13.0 merges the loads of `c ? output[i] : input[i]` into one, takes the
//! merged load for read-only because `input` is, and moves the load ahead of stores and barriers.

use crate::compile::ir::{Expr, ExprKind, Space, Stmt, Type};

pub fn rereads_global_memory(body: &[Stmt]) -> bool {
    reads_after_write(body, &mut false)
}

/// Whether a read of global memory follows a write in `body`, or follows an earlier write if `written` is set. A write
/// in a loop also comes before the reads of the next round.
fn reads_after_write(body: &[Stmt], written: &mut bool) -> bool {
    body.iter().any(|statement| {
        if statement.is_loop() {
            *written |= statement.any(&mut writes);
        }
        let rereads = *written && reads(statement);
        *written |= writes(statement);
        rereads || statement.bodies().into_iter().any(|inner| reads_after_write(inner, written))
    })
}

fn is_writable_global(expr: &Expr) -> bool {
    matches!(expr.space(), Space::Global | Space::Any)
}

/// Whether `statement` counts as a write. An atomic or a fence does, since afterwards a thread may see what others
/// wrote anywhere in the kernel.
fn writes(statement: &Stmt) -> bool {
    match statement {
        Stmt::Assign { place, .. } => place.as_var().is_none() && is_writable_global(place),
        Stmt::Native { native, arguments, .. } => {
            let effects = native.effects;
            // A user's own CUDA C without arguments can be of use only as a fence or a barrier.
            let is_fence = effects.fence.is_some() || (effects.is_foreign && arguments.is_empty());
            effects.is_atomic || is_fence || (effects.writes && arguments.iter().any(is_writable_global))
        }
        _ => false,
    }
}

fn reads(statement: &Stmt) -> bool {
    match statement {
        Stmt::Assign { place, value } => loads_on_the_way(place) || loads(value),
        Stmt::Native { native, arguments, .. } if native.effects.reads && !native.effects.is_atomic => {
            arguments.iter().any(|argument| is_writable_global(argument) || loads(argument))
        }
        _ => statement.expressions().into_iter().any(loads),
    }
}

fn loads(value: &Expr) -> bool {
    match value.kind() {
        ExprKind::Address(place) => loads_on_the_way(place),
        ExprKind::Index { .. } | ExprKind::Field { .. } => is_writable_global(value) || loads_on_the_way(value),
        _ => value.operands().into_iter().any(loads),
    }
}

/// Whether an index or a pointer in `place` reads writable global memory.
fn loads_on_the_way(place: &Expr) -> bool {
    match place.kind() {
        ExprKind::Index { base, index } if matches!(base.ty(), Type::Pointer(..)) => loads(base) || loads(index),
        ExprKind::Index { base, index } => loads_on_the_way(base) || loads(index),
        ExprKind::Field { base, .. } => loads_on_the_way(base),
        _ => false,
    }
}
