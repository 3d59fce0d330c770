//! Keeps `__restrict__` safe in a kernel that may read global memory which it has written.
//!
//! NVRTC 13.0 merges the loads of `c ? output[i] : input[i]` into one, takes the merged load for read-only because
//! `input` is, and moves the load ahead of stores and barriers. It merges no load whose value goes through an `asm`.

use crate::compile::ir::{Expr, Kernel, Native, Space, Stmt, Type, walk};

#[derive(Clone, Copy, PartialEq)]
pub enum Rereads {
    /// No load could be moved past a write that it must see.
    Harmless,
    /// Each value that is loaded from writable global memory goes through an `asm`.
    Hidden,
    /// Some load cannot be hidden, so no input gets `__restrict__`.
    Exposed,
}

impl Rereads {
    pub fn of(kernel: &Kernel) -> Self {
        let is_input = |var| matches!(kernel.variable(var).ty, Type::Pointer(_, Space::ReadOnly));
        if !kernel.parameters.iter().any(|it| is_input(it.var)) || !reads_after_write(&kernel.body, &mut false) {
            return Self::Harmless;
        }
        let is_exposed = |stmt: &Stmt| {
            let mut is_exposed = reads_through_a_native(stmt);
            stmt.loads(&mut |place, _| {
                is_exposed |=
                    place.space() == Space::Any || (is_writable_global(place) && place.ty().as_scalar().is_none())
            });
            is_exposed
        };
        if walk::holds_any(&kernel.body, is_exposed) { Self::Exposed } else { Self::Hidden }
    }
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

/// Whether `statement` counts as a write. An atomic, a fence or a grid barrier does, since afterwards a thread may see
/// what others wrote anywhere in the kernel.
fn writes(statement: &Stmt) -> bool {
    let orders = |native: &Native, arguments: &[Expr]| {
        // A user's own CUDA C without arguments can be of use only as a fence or a barrier.
        native.effects.is_atomic
            || native.effects.fence.is_some()
            || native.effects.is_grid_barrier()
            || (native.effects.is_foreign && arguments.is_empty())
    };
    statement.writes_global_memory()
        || matches!(statement, Stmt::Native { native, arguments, .. } if orders(native, arguments))
}

fn reads(statement: &Stmt) -> bool {
    let mut reads = reads_through_a_native(statement);
    statement.loads(&mut |place, _| reads |= is_writable_global(place));
    reads
}

fn reads_through_a_native(statement: &Stmt) -> bool {
    let Stmt::Native { native, arguments, .. } = statement else { return false };
    let read = &arguments[native.effects.is_copy.into()..];
    native.effects.reads && !native.effects.is_atomic && read.iter().any(is_writable_global)
}
