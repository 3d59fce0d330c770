//! How much memory an instance declares.

use super::{ExprKind, Kernel, Native, Space, Stmt, Type, walk};
use std::sync::Arc;

/// Every shared array that a user declares starts at a multiple of this, so that wide accesses work.
pub const SHARED_ALIGN: usize = 16;

/// Sizes in bytes, which saturate at `usize::MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryUse {
    /// The most that one thread's arrays take at one time.
    pub local: usize,
    /// Static shared memory, with the padding between its arrays and before the dynamic ones.
    pub shared: usize,
    pub constant: usize,
}

pub fn memory_use(kernel: &Kernel) -> MemoryUse {
    let constants = kernel.constants.iter().map(|data| kernel.variable(data.var));
    let constants = constants.filter(|variable| variable.space == Space::Constant);
    MemoryUse {
        local: local_peak(kernel, &kernel.body),
        shared: static_shared(kernel),
        constant: laid_out(constants.map(|variable| (variable.ty.size(), variable.ty.align()))),
    }
}

/// The bytes of static shared memory. NVIDIA's assembler lays out the kernel's own arrays and then those of its
/// natives, each in the order of the C text. If there are dynamic arrays, the assembler also counts the padding up to
/// their start.
fn static_shared(kernel: &Kernel) -> usize {
    let arrays = kernel.shared.iter().map(|var| &kernel.variable(*var).ty);
    let arrays = arrays.map(|ty| (ty.size(), ty.align().max(SHARED_ALIGN)));
    // A native's shared array holds partial results, so it is aligned as the result is, and to at least 4 bytes.
    let partials = |native: Arc<Native>| (native.shared_bytes, native.result.map_or(0, |result| result.size()).max(4));
    let end = laid_out(arrays.chain(natives(kernel).into_iter().map(partials)));
    let dynamic_align = kernel.dynamic.iter().map(|array| array.element.align().max(SHARED_ALIGN)).max();
    end.checked_next_multiple_of(dynamic_align.unwrap_or(1)).unwrap_or(usize::MAX)
}

/// The offset at which the last item ends, when items of these sizes and alignments are laid out in order.
fn laid_out(items: impl Iterator<Item = (usize, usize)>) -> usize {
    items
        .filter(|(size, _)| *size > 0)
        .fold(0, |end, (size, align)| end.checked_next_multiple_of(align).unwrap_or(usize::MAX).saturating_add(size))
}

fn local_peak(kernel: &Kernel, body: &[Stmt]) -> usize {
    let (mut live, mut peak) = (0usize, 0);
    for stmt in body {
        if let Stmt::Let(var, _) = stmt {
            let ty = &kernel.variable(*var).ty;
            if matches!(ty, Type::Array(..) | Type::Struct(_)) {
                live = live.saturating_add(ty.size());
            }
        }
        let inner = stmt.bodies().into_iter().map(|inner| local_peak(kernel, inner)).max();
        peak = peak.max(live.saturating_add(inner.unwrap_or(0)));
    }
    peak
}

/// Each native that the kernel needs, once.
fn natives(kernel: &Kernel) -> Vec<Arc<Native>> {
    fn add(native: &Arc<Native>, found: &mut Vec<Arc<Native>>) {
        if !found.contains(native) {
            found.push(native.clone());
            native.needs.iter().for_each(|needed| add(needed, found));
        }
    }
    let mut found = Vec::new();
    walk::statements(&kernel.body, &mut |stmt| {
        if let Stmt::Native { native, .. } = stmt {
            add(native, &mut found);
        }
    });
    walk::expressions(&kernel.body, &mut |expr| {
        if let ExprKind::Native(native, _) = expr.kind() {
            add(native, &mut found);
        }
    });
    found
}
