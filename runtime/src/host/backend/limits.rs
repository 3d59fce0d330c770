//! Refuses a kernel that needs more of some memory than a device has.

use crate::compile::ir::{Kernel, LOCAL_BYTES, STATIC_SHARED_BYTES};
use crate::host::Properties;
use crate::host::cache::instance::Instance;
use crate::{Error, Result};

const CONSTANT_BYTES: usize = 65_536;

pub(in crate::host) fn memory(instance: &Instance, dynamic_shared: u128, device: &Properties) -> Result<()> {
    let (kernel, used) = (&*instance.kernel, &instance.memory);
    within(kernel, "static shared memory", used.shared as u128, STATIC_SHARED_BYTES, || {
        ". An array from `shared::dynamic` may be larger".into()
    })?;
    all_shared_memory(kernel, used.shared, dynamic_shared, device)?;
    within(kernel, "local memory for each thread", used.local as u128, LOCAL_BYTES, || {
        ". Give the threads their parts of a `Buffer` instead".into()
    })?;
    within(kernel, "constant memory", used.constant as u128, CONSTANT_BYTES, || {
        ". Pass a larger table as a `&[T]` from a `Buffer`".into()
    })?;
    within(kernel, "parameters", instance.parameter_bytes as u128, device.max_parameter_bytes, || {
        ". Pass large values in a `Buffer`".into()
    })
}

pub(in crate::host) fn all_shared_memory(
    kernel: &Kernel,
    declared: usize,
    dynamic: u128,
    device: &Properties,
) -> Result<()> {
    within(kernel, "shared memory", dynamic.saturating_add(declared as u128), device.max_shared_bytes, || {
        format!(" on sm_{} ({declared} bytes are static and {dynamic} dynamic)", device.architecture())
    })
}

fn within(kernel: &Kernel, resource: &str, needed: u128, limit: usize, advice: impl Fn() -> String) -> Result<()> {
    if needed <= limit as u128 {
        return Ok(());
    }
    let needs = format!("kernel `{}` at {} needs {needed} bytes of {resource}", kernel.name, kernel.at);
    Err(Error::limit(format!("{needs}, but the limit is {limit}{}", advice())))
}
