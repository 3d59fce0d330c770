//! A kernel with its generics, specialised values and block size filled in.

use super::layout::Filled;
use super::tables::lock;
use super::variant::Variant;
use super::variants::Variants;
use crate::analysis::{self, Facts, MemoryUse, Prover};
use crate::ir::{self, Source};
use std::sync::{Arc, Mutex, OnceLock};

pub(super) struct Instance {
    pub kernel: Arc<ir::Kernel>,
    pub memory: MemoryUse,
    /// With the channel's pointer and the tag.
    pub parameter_bytes: usize,
    /// The simulator has no use for this.
    proving: OnceLock<Proving>,
}

struct Proving {
    prover: Prover,
    /// The parameters that a proof can depend on.
    read: Vec<(usize, Filled)>,
    variants: Mutex<Variants>,
}

/// The grid of a launch, and where each of its parameters lies.
#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    grid: [u32; 3],
    parameters: &'a [*const u8],
}

impl<'a> Values<'a> {
    /// # Safety
    ///
    /// For the whole of `'a`, each pointer must point to a value of the type that the parameter has in the instance
    /// that is given these.
    pub unsafe fn new(grid: [u32; 3], parameters: &'a [*const u8]) -> Self {
        Self { grid, parameters }
    }
}

impl Instance {
    pub fn new(kernel: ir::Kernel) -> Self {
        let types = kernel.parameters.iter().map(|parameter| &kernel.variable(parameter.var).ty);
        let placed = types.map(|ty| (ty.align(), ty.size().max(1))).chain([(8, 8), (4, 4)]);
        let parameter_bytes = placed.fold(0usize, |end, (align, size)| end.next_multiple_of(align) + size);
        Self { memory: analysis::memory_use(&kernel), parameter_bytes, kernel: kernel.into(), proving: OnceLock::new() }
    }

    pub fn prover(&self) -> &Prover {
        &self.proving().prover
    }

    fn proving(&self) -> &Proving {
        self.proving.get_or_init(|| {
            let prover = Prover::new(&self.kernel);
            let read = self.integers().filter(|(index, _)| prover.reads(*index));
            let read = read.map(|(index, ty)| (index, Filled::of(ty))).collect();
            Proving { variants: Variants::new(prover.nothing()).into(), prover, read }
        })
    }

    /// The position and type of each parameter that is no pointer.
    fn integers(&self) -> impl Iterator<Item = (usize, &ir::Type)> {
        let parameters = self.kernel.parameters.iter().enumerate();
        let values = parameters.filter(|(_, parameter)| !matches!(parameter.source, Source::Pointer(_)));
        values.map(|(index, parameter)| (index, &self.kernel.variable(parameter.var).ty))
    }

    /// Calls `use_facts` with the launch as the analysis wants it.
    pub fn with_facts<R>(&self, values: Values, use_facts: impl FnOnce(&Facts) -> R) -> R {
        let mut bytes = Vec::with_capacity(self.parameter_bytes);
        for (index, ty) in self.integers() {
            // SAFETY: the promise of `Values::new`.
            unsafe { Filled::of(ty).append(values.parameters[index], &mut bytes) };
        }
        let (mut parameters, mut rest) = (vec![&[][..]; values.parameters.len()], &bytes[..]);
        for (index, ty) in self.integers() {
            (parameters[index], rest) = rest.split_at(ty.size());
        }
        use_facts(&Facts { grid: values.grid, parameters: &parameters })
    }

    /// A variant that is right for the launch. `key` is scratch space.
    pub fn variant(&self, values: Values, all_checks: bool, key: &mut Vec<u8>) -> Arc<Variant> {
        let Proving { prover, read, variants } = self.proving();
        if all_checks {
            return lock(variants).fully_checked(&self.kernel);
        }
        key.clear();
        key.extend_from_slice(values.grid.map(u32::to_le_bytes).as_flattened());
        for (index, filled) in read {
            // SAFETY: the promise of `Values::new`.
            unsafe { filled.append(values.parameters[*index], key) };
        }
        let threads = values.grid.iter().chain(&self.kernel.block).fold(1u64, |all, &n| all.saturating_mul(n.into()));
        lock(variants).choose(&self.kernel, key, threads, || self.with_facts(values, |facts| prover.prove(facts)))
    }
}
