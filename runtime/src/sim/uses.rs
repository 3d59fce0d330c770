//! Which means of synchronisation, and which casts, a kernel uses anywhere. The simulator skips the bookkeeping for the others.

use super::region::narrowest;
use crate::compile::ir::{ExprKind, Kernel, Meeting, Space, Stmt, Uniformity, walk};

#[derive(Clone, Copy, Default)]
pub(crate) struct Uses {
    pub fences: bool,
    pub warp_syncs: bool,
    pub grid_syncs: bool,
    pub global_atomics: bool,
    /// Whether the kernel calls a function with CUDA C of its own.
    pub foreign_bodies: bool,
    /// Whether the kernel has barriers or warp calls that some threads may reach while others skip them.
    pub meetings_apart: bool,
    /// The size of the smallest number that a slice is cast to, if any slice is cast.
    pub narrowest_cast: Option<usize>,
}

impl Uses {
    pub fn of(kernel: &Kernel) -> Self {
        let mut uses = Self::default();
        let mut note = |statement: &Stmt| {
            if let Stmt::Native { native, arguments, .. } = statement {
                let effects = native.effects;
                uses.fences |= effects.fence.is_some();
                uses.warp_syncs |= effects.meeting == Some(Meeting::WarpBarrier);
                uses.grid_syncs |= effects.is_grid_barrier();
                uses.foreign_bodies |= effects.is_foreign;
                uses.global_atomics |= effects.is_foreign;
                uses.global_atomics |= effects.is_atomic && {
                    let root = arguments[0].root().map(|root| kernel.place(root));
                    let in_block = |space| matches!(space, Space::Shared | Space::Local);
                    !in_block(arguments[0].space()) && !root.is_some_and(|root| in_block(root.space()))
                };
            }
            false
        };
        kernel.body.iter().for_each(|statement| _ = statement.any(&mut note));
        walk::expressions(&kernel.body, &mut |expr| {
            if let (ExprKind::Cast(operand), Some(element)) = (expr.kind(), expr.ty().element())
                && operand.ty().element() != Some(element)
            {
                uses.narrowest_cast = Some(narrowest(element).min(uses.narrowest_cast.unwrap_or(usize::MAX)));
            }
        });
        uses.meetings_apart = uses.foreign_bodies || meets_apart(&kernel.body, &Uniformity::of(kernel));
        // What is uniform in a block may still differ between blocks.
        uses.meetings_apart |= uses.grid_syncs && kernel.body.iter().any(encloses_a_grid_barrier);
        uses
    }
}

fn encloses_a_grid_barrier(statement: &Stmt) -> bool {
    let is_one = |inner: &Stmt| matches!(inner, Stmt::Native { native, .. } if native.effects.is_grid_barrier());
    statement.bodies().into_iter().any(|body| walk::holds_any(body, is_one))
}

fn meets_apart(body: &[Stmt], uniformity: &Uniformity) -> bool {
    let mut meets = |inner: &Stmt| matches!(inner, Stmt::Native { native, .. } if native.effects.meeting.is_some());
    body.iter().any(|statement| match uniformity.diverges(statement) {
        true => statement.any(&mut meets),
        false => statement.bodies().into_iter().any(|inner| meets_apart(inner, uniformity)),
    })
}
