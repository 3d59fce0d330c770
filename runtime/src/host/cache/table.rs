//! The instances that the process has lowered, for all devices. Their number is bounded.

use super::instance::Instance;
use crate::compile::lower::{self, Choices};
use crate::lock::lock;
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::any::TypeId;
use std::sync::{Arc, LazyLock, Mutex};

/// Past this many instances, the instance that was launched longest ago makes room.
const CAPACITY: usize = 1024;

/// A kernel that was lowered this often gets a warning.
const MANY_LOWERINGS: usize = 512;

static TABLE: LazyLock<Mutex<Table>> = LazyLock::new(Mutex::default);

#[derive(PartialEq, Eq, Hash)]
pub(in crate::host) struct InstanceKey {
    pub kernel: TypeId,
    pub choices: Choices,
}

#[derive(Default)]
struct Table {
    instances: FxHashMap<InstanceKey, Entry>,
    /// A clock for `last_used`, which advances at each use of an instance.
    time: u64,
    /// How often each kernel was lowered.
    lowerings: FxHashMap<TypeId, usize>,
}

struct Entry {
    instance: Arc<Instance>,
    last_used: u64,
}

/// The instance for `key`, which is lowered unless the table has it.
pub(in crate::host) fn get(name: &str, describe: fn(), key: InstanceKey) -> Result<Arc<Instance>> {
    if let Some(instance) = lock(&TABLE).find(&key) {
        return Ok(instance);
    }
    let (lowered, frames) = lower::lower(describe, &key.choices).map_err(|refusal| {
        let message = format!("kernel `{name}` cannot be compiled at {}:\n{}", refusal.at, refusal.message);
        if refusal.is_limit { Error::limit(message) } else { Error::compile(message) }
    })?;
    let instance = Arc::new(Instance::new(lowered, frames));

    let mut table = lock(&TABLE);
    // Another thread may have been faster, and all threads must agree on one instance so that it is compiled once.
    if let Some(instance) = table.find(&key) {
        return Ok(instance);
    }
    let lowerings = table.insert(key, instance.clone());
    drop(table);
    if lowerings == MANY_LOWERINGS {
        warn_of_many(&instance);
    }
    Ok(instance)
}

impl Table {
    fn find(&mut self, key: &InstanceKey) -> Option<Arc<Instance>> {
        let entry = self.instances.get_mut(key)?;
        self.time += 1;
        entry.last_used = self.time;
        Some(entry.instance.clone())
    }

    /// Adds an instance, and returns how often its kernel has now been lowered.
    fn insert(&mut self, key: InstanceKey, instance: Arc<Instance>) -> usize {
        if self.instances.len() >= CAPACITY {
            let oldest = self.instances.values().map(|entry| entry.last_used).min();
            self.instances.retain(|_, entry| Some(entry.last_used) != oldest);
        }
        let lowerings = self.lowerings.entry(key.kernel).or_default();
        *lowerings += 1;
        self.time += 1;
        self.instances.insert(key, Entry { instance, last_used: self.time });
        *lowerings
    }
}

fn warn_of_many(instance: &Instance) {
    crate::error::warn(format_args!(
        "kernel `{}` at {} was specialized {MANY_LOWERINGS} times. A GPU compiles it anew for each #[specialize] \
         value, #[constant] length and block size, and only {CAPACITY} instances are kept. Make the value an ordinary \
         parameter, size the array with `shared::dynamic_array`, or round the value up to one of a few sizes",
        instance.kernel.name, instance.kernel.at
    ));
}
