//! Copies to, from and within device memory.

use super::allocation::{Allocation, out_of_host_memory};
use super::suspects::pass_on;
use super::validity::validate;
use super::{Input, Output, Pinned};
use crate::host::Device;
use crate::host::backend::queue::Queue;
use crate::{DeviceCopy, Error, Result, cuda};
use std::sync::Arc;

impl Device {
    /// Enqueues a copy within the device's memory. The lengths must be equal.
    pub fn copy<T: DeviceCopy>(
        &self,
        from: &(impl Input<Element = T> + ?Sized),
        to: &mut (impl Output<Element = T> + ?Sized),
    ) -> Result<()> {
        let (mut from, mut to) = (from.region(), to.region_mut());
        let bytes = common_len(from.len()?, to.len()?)? * size_of::<T>();
        from.access(&self.queue, &mut |from| {
            // SAFETY: both regions have that many bytes and outlive the work that `access` orders. One is borrowed
            // mutably, so they do not overlap.
            to.access(&self.queue, &mut |to| unsafe { enqueue(&self.queue, Direction::Within, from, to, bytes) })
        })?;
        pass_on(&self.queue, from.suspects().into_iter().chain(to.suspects()));
        Ok(())
    }

    /// Enqueues a copy from pinned host memory, and does not wait for it. The lengths must be equal.
    pub fn copy_to_device<T: DeviceCopy>(
        &self,
        from: &Pinned<T>,
        to: &mut (impl Output<Element = T> + ?Sized),
    ) -> Result<()> {
        let mut to = to.region_mut();
        let bytes = common_len(from.len(), to.len()?)? * size_of::<T>();
        from.access(&self.queue, |from| {
            // SAFETY: both have that many bytes, and outlive the work that `access` orders.
            to.access(&self.queue, &mut |to| unsafe { enqueue(&self.queue, Direction::ToDevice, from, to, bytes) })
        })?;
        pass_on(&self.queue, to.suspects().into_iter().chain([(&from.suspects, false)]));
        Ok(())
    }

    /// Enqueues a copy to pinned host memory, and does not wait for it. The lengths must be equal.
    pub fn copy_to_host<T: DeviceCopy>(
        &self,
        from: &(impl Input<Element = T> + ?Sized),
        to: &mut Pinned<T>,
    ) -> Result<()> {
        let mut from = from.region();
        let bytes = common_len(from.len()?, to.len())? * size_of::<T>();
        to.overwrite(&self.queue, |to| {
            // SAFETY: both have that many bytes, and outlive the work that `access` orders.
            from.access(&self.queue, &mut |from| unsafe { enqueue(&self.queue, Direction::ToHost, from, to, bytes) })
        })?;
        pass_on(&self.queue, from.suspects().into_iter().chain([(&to.suspects, true)]));
        Ok(())
    }
}

pub(in crate::host) fn upload<T>(queue: &Arc<Queue>, values: &[T], to: &mut impl Output<Element = T>) -> Result<()> {
    let mut to = to.region_mut();
    common_len(values.len(), to.len()?)?;
    let (from, bytes) = (values.as_ptr().cast(), size_of_val(values));
    // SAFETY: both have that many bytes, and the copy is waited for while `values` is borrowed.
    let enqueued = to.access(queue, &mut |to| unsafe { enqueue(queue, Direction::ToDevice, from, to, bytes) });
    enqueued.and(queue.finish())
}

/// Copies `from`, which lies in `allocation`, to the host, or returns the fault of a launch that it may depend on.
pub(in crate::host) fn download<T: DeviceCopy>(
    from: &impl Input<Element = T>,
    allocation: &Allocation,
) -> Result<Vec<T>> {
    let (mut from, queue) = (from.region(), &allocation.home.queue);
    let (len, mut values) = (from.len()?, Vec::<T>::new());
    let bytes = len * size_of::<T>();
    values.try_reserve_exact(len).map_err(|_| out_of_host_memory(bytes))?;
    let to = values.as_mut_ptr().cast();
    // SAFETY: both have that many bytes, and the copy is waited for before `values` is used or dropped.
    let enqueued = from.access(queue, &mut |from| unsafe { enqueue(queue, Direction::ToHost, from, to, bytes) });
    enqueued.and(queue.finish())?;
    allocation.suspects.check()?;
    queue.sync()?;
    // SAFETY: the copy filled `len` elements, and they are valid once `validate` has said so.
    unsafe {
        validate(values.as_ptr(), len)?;
        values.set_len(len);
    }
    Ok(values)
}

fn common_len(from: usize, to: usize) -> Result<usize> {
    if from != to {
        return Err(Error::argument(format!("cannot copy {from} elements to a destination of length {to}")));
    }
    Ok(from)
}

enum Direction {
    ToDevice,
    ToHost,
    Within,
}

/// # Safety
///
/// Both ranges must lie where `direction` says, must not overlap, and must be valid until the queue has done the copy.
unsafe fn enqueue(queue: &Queue, direction: Direction, from: *const u8, to: *mut u8, bytes: usize) -> Result<()> {
    // The stream may have joined a capture just now, by waiting for an event that cudarc recorded in one.
    queue.stream().map_or(Ok(()), |stream| cuda::refuse_capture(stream))?;
    // SAFETY: the caller's promise. The simulator's memory is host memory.
    unsafe {
        match (queue.stream().filter(|_| bytes > 0), direction) {
            (Some(stream), Direction::ToDevice) => cuda::copy_to_device(stream, from, to as u64, bytes)?,
            (Some(stream), Direction::ToHost) => cuda::copy_to_host(stream, from as u64, to, bytes)?,
            (Some(stream), Direction::Within) => cuda::copy_on_device(stream, from as u64, to as u64, bytes)?,
            (None, _) => from.copy_to_nonoverlapping(to, bytes),
        }
    }
    Ok(())
}
