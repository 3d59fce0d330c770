//! Which means of synchronisation a kernel uses anywhere. The simulator skips the bookkeeping for the others.

use crate::compile::ir::{Kernel, Meeting, Space, Stmt, Uniformity};

#[derive(Clone, Copy, Default)]
pub(crate) struct Uses {
    pub fences: bool,
    pub warp_syncs: bool,
    pub global_atomics: bool,
    /// Whether the kernel calls a function with CUDA C of its own.
    pub foreign_bodies: bool,
    /// Whether the kernel has barriers or warp calls that some threads may reach while others skip them.
    pub meetings_apart: bool,
}

impl Uses {
    pub fn of(kernel: &Kernel) -> Self {
        let mut uses = Self::default();
        let mut note = |statement: &Stmt| {
            if let Stmt::Native { native, arguments, .. } = statement {
                let effects = native.effects;
                uses.fences |= effects.fence.is_some();
                uses.warp_syncs |= effects.meeting == Some(Meeting::WarpBarrier);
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
        uses.meetings_apart = uses.foreign_bodies || meets_apart(&kernel.body, &Uniformity::of(kernel));
        uses
    }
}

fn meets_apart(body: &[Stmt], uniformity: &Uniformity) -> bool {
    let mut meets = |inner: &Stmt| matches!(inner, Stmt::Native { native, .. } if native.effects.meeting.is_some());
    body.iter().any(|statement| match uniformity.diverges(statement) {
        true => statement.any(&mut meets),
        false => statement.bodies().into_iter().any(|inner| meets_apart(inner, uniformity)),
    })
}
