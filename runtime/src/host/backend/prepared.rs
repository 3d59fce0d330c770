//! A launch of CUDA C that owns all that a back end needs to run it.

use super::constants::ConstantValues;
use crate::Result;
use crate::compile::ir::HOPPER;
use crate::cuda::{AlignedMatrix, Geometry};
use crate::host::cache::instance::ParameterSize;
use crate::host::cache::variant::Variant;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::Arc;

/// A launch that borrows nothing, and does the same each time that it runs.
///
/// The memory of the launch's slices is the exception: whoever runs the launch keeps that memory alive and orders its
/// uses.
pub(in crate::host) struct Prepared {
    /// The real grid, which is shorter than the user's if threads are merged.
    pub geometry: Geometry,
    /// Holding the variant keeps its compiled code loaded: a stream unloads a module only when the module's variant is
    /// gone.
    pub variant: Arc<Variant>,
    pub parameters: Parameters,
    /// A word for each parameter that the variant adds.
    pub derived: Vec<u64>,
    pub constants: ConstantValues,
}

/// Each parameter starts at a new slot, which aligns every scalar and pointer.
type Slot = MaybeUninit<u64>;

/// Copies of the parameters of the CUDA C, but for the channel and the tag.
#[derive(Default)]
pub(in crate::host) struct Parameters {
    /// The values. This list only grows, so that a warm launch allocates nothing.
    slots: Vec<Slot>,
    /// Where each parameter lies in `slots`. [`Prepared::driver_parameters`] adds more addresses.
    addresses: Vec<*const u8>,
}

// SAFETY: the addresses lead into the launch's own allocations, or are replaced before they are used again.
unsafe impl Send for Parameters {}

impl Parameters {
    /// Replaces the parameters with copies of values of these `sizes`, and gives the address of each copy.
    ///
    /// # Safety
    ///
    /// `locate(n)` must point to `sizes[n].in_rust` readable bytes, which may be unaligned and may hold padding.
    #[inline]
    pub unsafe fn copy_from(&mut self, sizes: &[ParameterSize], locate: impl Fn(usize) -> *const u8) -> &[*const u8] {
        let slots_for = |size: ParameterSize| size.in_c.div_ceil(size_of::<Slot>());
        let needed = sizes.iter().map(|&size| slots_for(size)).sum();
        if self.slots.len() < needed {
            self.slots.resize(needed, Slot::zeroed());
        }
        self.addresses.clear();
        let mut slot = self.slots.as_mut_ptr();
        for (index, &size) in sizes.iter().enumerate() {
            let value = locate(index);
            self.addresses.push(slot.cast_const().cast());
            // SAFETY: the caller vouches for the value, and the slots were counted above.
            unsafe {
                // Most parameters are pointers and lengths, which are copied without a call to `memcpy`.
                match size.in_rust == size_of::<Slot>() {
                    true => slot.write(value.cast::<Slot>().read_unaligned()),
                    false => value.copy_to_nonoverlapping(slot.cast(), size.in_rust),
                }
                slot = slot.add(slots_for(size));
            }
        }
        &self.addresses
    }
}

impl Prepared {
    /// Fills in the tensor maps among the parameters, if the kernel reads them on a card of this `architecture`. The
    /// card's context must be bound.
    #[inline]
    pub fn make_tensor_maps(&mut self, architecture: u32) -> Result<()> {
        let (tiles, addresses) = (&self.variant.kernel.tiles, &self.parameters.addresses);
        for map in tiles.maps.iter().filter(|_| architecture == HOPPER && !tiles.is_portable) {
            // SAFETY: each of these parameters is a word, and lies at the start of a slot.
            let word = |position: usize| unsafe { addresses[position].cast::<u64>().read() };
            let [address, len, rows, columns, row_stride] =
                [map.pointer, map.len, map.rows, map.columns, map.row_stride].map(word);
            let made = AlignedMatrix { address, len, rows, columns, row_stride, box_rows: map.box_rows as u32 }
                .tensor_map()?;
            // SAFETY: the parameter has the size of a map, and its address came from a mutable borrow of the slots.
            unsafe {
                addresses[map.position].cast_mut().copy_from_nonoverlapping(made.as_ptr().cast(), size_of_val(&made))
            };
        }
        Ok(())
    }

    /// The list that `cuLaunchKernel` takes, given the address of the stream's channel.
    #[inline]
    pub fn driver_parameters<'a>(&'a mut self, channel: &'a u64) -> &'a mut [*mut c_void] {
        let addresses = &mut self.parameters.addresses;
        addresses.truncate(self.variant.kernel.parameters.len());
        addresses.extend(self.derived.iter().map(|word| ptr::from_ref(word).cast()));
        addresses.extend([ptr::from_ref(channel).cast(), ptr::from_ref(&self.variant.tag).cast()]);
        // SAFETY: all thin pointers have one layout.
        unsafe { std::slice::from_raw_parts_mut(addresses.as_mut_ptr().cast(), addresses.len()) }
    }
}
