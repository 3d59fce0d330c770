//! Device memory that is kept from call to call.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use warpsmith::prelude::*;
use warpsmith::{Output, Result};

/// One slot for each buffer that a call may need beside the others.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// Tickets, histograms, and the statuses of a scan's tiles.
    pub words: Slot,
    /// What is known of each tile, beyond `words`.
    pub tiles: Slot,
    /// The value that a call returns.
    pub result: Slot,
    pub keys: Slot,
    pub values: Slot,
}

impl Scratch {
    pub fn bytes(&self) -> usize {
        let slots = [&self.words, &self.tiles, &self.result, &self.keys, &self.values];
        slots.iter().flat_map(|slot| slot.0.values()).map(|kept| kept.bytes).sum()
    }
}

/// A buffer for each type of element, since bytes cannot be cast to a type with padding, a `bool` or an enum.
#[derive(Debug, Default)]
pub(crate) struct Slot(HashMap<TypeId, Kept>);

#[derive(Debug)]
struct Kept {
    buffer: Box<dyn Any + Send + Sync>,
    bytes: usize,
}

impl Slot {
    /// `len` elements, which hold whatever the last call left there.
    pub fn get<T: DeviceCopy>(&mut self, device: &Device, len: usize) -> Result<BufferSliceMut<'_, T>> {
        let (id, bytes) = (TypeId::of::<T>(), len.saturating_mul(size_of::<T>()));
        if self.buffer::<T>().is_none_or(|buffer| buffer.len() < len) {
            // The old buffer goes first, so that the device need not hold both.
            self.0.remove(&id);
            self.0.insert(id, Kept { buffer: Box::new(device.zeros::<T>(len)?), bytes });
        }
        Ok(self.buffer().expect("the slot has a buffer of this type by now").slice_mut(..len))
    }

    fn buffer<T: DeviceCopy>(&mut self) -> Option<&mut Buffer<T>> {
        self.0.get_mut(&TypeId::of::<T>())?.buffer.downcast_mut()
    }
}

/// Enqueues the zeroing of `numbers`.
pub(crate) fn clear<T: Int>(device: &Device, numbers: &mut impl Output<Element = T>) -> Result<()> {
    let threads = numbers.len().div_ceil(CLEARED_PER_THREAD);
    fill_with_zeros(numbers).threads(threads).launch(device)
}

const CLEARED_PER_THREAD: usize = 8;

#[kernel(block = 256)]
fn fill_with_zeros<T: Int>(numbers: &mut [T]) {
    for i in (thread::global_idx().x..numbers.len()).step_by(grid::threads().x) {
        numbers[i] = T::ZERO;
    }
}
