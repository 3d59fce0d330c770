//! The [`Channel`] of one stream, with the memory that it points to.

use super::copies::fill_with_zeros;
use super::{Allocator, Memory, PageLocked, copy_to_device, copy_to_host, finish};
use crate::Result;
use crate::compile::ir::{Channel, FaultRecord};
use cudarc::driver::CudaStream;
use cudarc::driver::sys::CUdeviceptr;
use std::mem::offset_of;
use std::sync::Arc;

/// The memory through which kernels report faults and print. The owner must wait for the stream before dropping it.
pub(crate) struct Mailbox {
    stream: Arc<CudaStream>,
    /// The channel, and then the print buffer.
    memory: Memory,
    /// The fault record. It lies in host memory, so that a wait without a fault takes no copy. After it lies the
    /// channel's initial value, from which the channel is copied.
    record: PageLocked,
    print_capacity: u64,
}

/// What kernels printed between two waits.
pub(crate) struct Printed {
    pub words: Vec<u64>,
    /// How many words the kernels asked for. It exceeds the length of `words` if the buffer was full.
    pub requested: u64,
}

impl Mailbox {
    pub fn new(allocator: &Arc<Allocator>, print_capacity: usize) -> Result<Self> {
        let stream = &allocator.stream;
        let memory = Memory::uninitialized(allocator, size_of::<Channel>() + print_capacity * size_of::<u64>())?;
        let record = PageLocked::new(stream.context(), size_of::<FaultRecord>() + size_of::<Channel>())?;
        let empty =
            Channel::new(memory.address + size_of::<Channel>() as u64, print_capacity, record.device_address()?);
        // SAFETY: both allocations have room for the channel, aligned, and its source is never written again.
        unsafe {
            let source = record.data().add(size_of::<FaultRecord>());
            source.cast::<Channel>().write(empty);
            copy_to_device(stream, source, memory.address, size_of::<Channel>())?;
        }
        Ok(Self { stream: stream.clone(), memory, record, print_capacity: empty.print_capacity })
    }

    pub fn address(&self) -> &CUdeviceptr {
        &self.memory.address
    }

    /// Whether a launch that has finished has faulted.
    pub fn has_fault(&self) -> bool {
        // SAFETY: the record is allocated and aligned, and any bits are a `u32`.
        unsafe { (&raw const (*self.record.data().cast::<FaultRecord>()).site).read_volatile() != 0 }
    }

    /// The fault record, if a kernel has written one. The stream must be idle, or the record may be half written.
    pub fn fault(&self) -> Option<FaultRecord> {
        // SAFETY: the record is allocated and aligned, and holds only integers.
        self.has_fault().then(|| unsafe { self.record.data().cast::<FaultRecord>().read_volatile() })
    }

    /// Copies the print buffer to the host.
    pub fn prints(&self) -> Result<Printed> {
        let mut used = [0];
        self.fetch(self.memory.address + offset_of!(Channel, print_used) as u64, &mut used)?;
        let mut words = vec![0; used[0].min(self.print_capacity) as usize];
        self.fetch(self.memory.address + size_of::<Channel>() as u64, &mut words)?;
        Ok(Printed { words, requested: used[0] })
    }

    fn fetch(&self, from: CUdeviceptr, words: &mut [u64]) -> Result<()> {
        if !words.is_empty() {
            // SAFETY: callers stay inside the allocation, and the copy ends before the borrow does.
            unsafe { copy_to_host(&self.stream, from, words.as_mut_ptr().cast(), size_of_val(words)) }?;
            finish(&self.stream)?;
        }
        Ok(())
    }

    /// Forgets the fault and the prints. No launch that uses the channel may be running.
    pub fn clear(&mut self) -> Result<()> {
        // SAFETY: no kernel is writing the record. The channel is allocated, and starts with what kernels change.
        unsafe {
            self.record.data().write_bytes(0, size_of::<FaultRecord>());
            fill_with_zeros(&self.stream, self.memory.address, offset_of!(Channel, print_capacity))
        }
    }
}
