//! How much local and constant memory an instance declares.

use super::{Kernel, Space, Stmt, Type};

/// Sizes in bytes, which saturate at `usize::MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryUse {
    /// The most that one thread's arrays take at one time.
    pub local: usize,
    pub constant: usize,
}

pub fn memory_use(kernel: &Kernel) -> MemoryUse {
    let constants = kernel.constants.iter().map(|data| kernel.variable(data.var));
    let constants = constants.filter(|variable| variable.space == Space::Constant);
    MemoryUse {
        local: local_peak(kernel, &kernel.body),
        constant: laid_out(constants.map(|variable| (variable.ty.size(), variable.ty.align()))),
    }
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

/// The names of the variables that hold the extents of the array or slice `name`. A `rank` above 3 is that of
/// the numbers in an `NdView`: see `DeviceType::view`.
pub fn extent_names(name: &str, rank: usize) -> impl Iterator<Item = String> {
    (0..rank).map(move |position| match (rank, position) {
        (1, _) | (4.., 0) => format!("{name}_len"),
        (2 | 3, _) => format!("{name}_{}", ["depth", "rows", "cols"][3 - rank + position]),
        (_, 1) => format!("{name}_offset"),
        _ if position <= rank / 2 => format!("{name}_shape{}", position - 2),
        _ => format!("{name}_stride{}", position - 1 - rank / 2),
    })
}
