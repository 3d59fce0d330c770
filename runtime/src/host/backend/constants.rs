//! What constant memory holds: a device's `#[constant]` statics, and a launch's `#[constant]` arguments.

use crate::compile::ir::{Passed, StaticId};
use crate::host::cache::symbol::{FilledFrom, Symbol};
use crate::lock::lock;
use std::ops::Range;
use std::ptr;
use std::sync::{Arc, Mutex};

/// The statics that `set_constant` changed. A launch takes a snapshot, so that it sees each value whole.
#[derive(Default)]
pub(in crate::host) struct Statics(Mutex<Snapshot>);

/// The values of the changed statics at one moment.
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

    /// The address of the static's value: the changed one if there is one, and else the initial one.
    fn value(&self, id: StaticId) -> *const u8 {
        let changed = self.values().find(|(known, _)| *known == id);
        changed.map_or(ptr::with_exposed_provenance(id.address), |(_, value)| value)
    }
}

/// The bytes that each [`Symbol`] of a variant must hold for one launch.
#[derive(Default)]
pub(in crate::host) struct ConstantValues {
    bytes: Vec<u8>,
    /// Where each symbol's value lies in `bytes`.
    ranges: Vec<Range<usize>>,
}

impl ConstantValues {
    /// Replaces the values with the current contents of the statics and arguments that fill `symbols`.
    ///
    /// # Safety
    ///
    /// `inputs` must be those of a launch of the variant that has these symbols.
    #[inline]
    pub unsafe fn read(&mut self, symbols: &[Symbol], inputs: &[Passed], statics: &Statics) {
        self.bytes.clear();
        self.ranges.clear();
        // A snapshot takes a lock, which a kernel without constants is spared.
        if symbols.is_empty() {
            return;
        }
        let statics = statics.snapshot();
        for symbol in symbols {
            let value = match symbol.from {
                FilledFrom::Static(id) => statics.value(id),
                FilledFrom::Argument(argument) => inputs[argument].address(),
            };
            let start = self.bytes.len();
            // SAFETY: the value has its symbol's type. For an argument, that type's length is a part of the instance.
            unsafe { symbol.data_bytes.append(value, &mut self.bytes) };
            self.ranges.push(start..self.bytes.len());
        }
    }

    /// The values, in the order of the symbols.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.ranges.iter().map(|range| &self.bytes[range.clone()])
    }
}
