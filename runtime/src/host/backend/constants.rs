//! What constant memory holds: a device's `#[constant]` statics, and a launch's `#[constant]` arguments.

use crate::compile::ir::{Contents, Passed, StaticId};
use crate::host::cache::variant::Variant;
use crate::host::filled::Filled;
use crate::lock::lock;
use std::ptr;
use std::sync::{Arc, Mutex};

/// The statics that `set_constant` changed. A launch takes a snapshot, so that it sees each value whole.
#[derive(Default)]
pub(in crate::host) struct Statics(Mutex<Snapshot>);

#[derive(Clone, Default)]
pub(in crate::host) struct Snapshot(Arc<Vec<(StaticId, Arc<dyn Send + Sync>)>>);

impl Statics {
    pub fn set(&self, id: StaticId, value: Arc<dyn Send + Sync>) {
        let mut snapshot = lock(&self.0);
        let values = Arc::make_mut(&mut snapshot.0);
        values.retain(|(known, _)| *known != id);
        values.push((id, value));
    }

    pub fn snapshot(&self) -> Snapshot {
        lock(&self.0).clone()
    }
}

impl Snapshot {
    pub fn values(&self) -> impl Iterator<Item = (StaticId, *const u8)> {
        self.0.iter().map(|(id, value)| (*id, Arc::as_ptr(value).cast()))
    }

    fn value(&self, id: StaticId) -> *const u8 {
        let changed = self.values().find(|(known, _)| *known == id);
        changed.map_or(ptr::with_exposed_provenance(id.address), |(_, value)| value)
    }
}

/// A `__constant__` that the host fills.
pub(in crate::host) struct Symbol {
    pub name: String,
    from: FilledFrom,
    filled: Filled,
}

#[derive(Clone, Copy, PartialEq)]
enum FilledFrom {
    Static(StaticId),
    Argument(usize),
}

impl FilledFrom {
    fn of(contents: &Contents) -> Option<Self> {
        match *contents {
            Contents::Static(id) => Some(Self::Static(id)),
            Contents::Argument(argument) => Some(Self::Argument(argument)),
            Contents::Table(_) => None,
        }
    }
}

impl Symbol {
    /// Those of a variant that have any bytes.
    pub fn all_of(variant: &Variant) -> crate::Result<Vec<Self>> {
        let symbol = |(name, contents): &(String, Contents)| {
            let from = FilledFrom::of(contents)?;
            let data = variant.kernel.constants.iter().find(|data| FilledFrom::of(&data.contents) == Some(from))?;
            let ty = &variant.kernel.variable(data.var).ty;
            (ty.size() > 0).then(|| Self { name: name.clone(), from, filled: Filled::of(ty) })
        };
        Ok(variant.module()?.constants.iter().filter_map(symbol).collect())
    }

    /// Replaces `bytes` with what the symbol must hold for a launch.
    ///
    /// # Safety
    ///
    /// `inputs` must be those of a launch of the symbol's variant.
    pub unsafe fn read(&self, inputs: &[Passed], statics: &Snapshot, bytes: &mut Vec<u8>) {
        let value = match self.from {
            FilledFrom::Static(id) => statics.value(id),
            FilledFrom::Argument(argument) => inputs[argument].address(),
        };
        bytes.clear();
        // SAFETY: a static has its variable's type. So has an argument, since its length is a part of the instance.
        unsafe { self.filled.append(value, bytes) };
    }
}
