//! Which ways to communicate a kernel uses anywhere. What it does without, the simulator need not be ready for.

use crate::ir::{Effect, Kernel, Space, Stmt};

/// What the C names of all fences start with.
pub(crate) const FENCE: &str = "__threadfence";
/// The C name of the only warp call that orders memory.
pub(crate) const WARP_SYNC: &str = "__syncwarp";
/// What the names of users' own CUDA C start with. It may hold atomics.
const WRITTEN_BY_USER: &str = "cuda_";

#[derive(Clone, Copy)]
pub(super) struct Uses {
    pub fences: bool,
    pub warp_syncs: bool,
    pub global_atomics: bool,
}

impl Uses {
    pub fn of(kernel: &Kernel) -> Self {
        let mut uses = Self { fences: false, warp_syncs: false, global_atomics: false };
        let mut note = |statement: &Stmt| {
            if let Stmt::Native { native, arguments, .. } = statement {
                uses.fences |= native.name.starts_with(FENCE);
                uses.warp_syncs |= native.name == WARP_SYNC;
                uses.global_atomics |= native.name.starts_with(WRITTEN_BY_USER);
                uses.global_atomics |= native.effect == Effect::Atomic && {
                    let root = arguments[0].root().map(|root| kernel.place(root));
                    let in_block = |space| matches!(space, Space::Shared | Space::Local);
                    !in_block(arguments[0].space()) && !root.is_some_and(|root| in_block(root.space()))
                };
            }
            false
        };
        kernel.body.iter().for_each(|statement| _ = statement.any(&mut note));
        uses
    }
}
