//! The [`Channel`] of one stream, with the memory that it points to.

use super::{Memory, PageLocked, copy_to_device, copy_to_host};
use crate::Result;
use crate::ir::{Channel, FaultRecord};
use cudarc::driver::CudaStream;
use cudarc::driver::sys::CUdeviceptr;
use std::sync::Arc;

pub(crate) struct Mailbox {
    stream: Arc<CudaStream>,
    /// The channel, and then the print buffer.
    memory: Memory,
    /// In host memory, so that learning of no fault takes no copy.
    record: PageLocked,
    empty: Channel,
}

impl Mailbox {
    pub fn new(stream: &Arc<CudaStream>, print_capacity: usize) -> Result<Self> {
        let memory = Memory::uninitialized(stream, size_of::<Channel>() + print_capacity * size_of::<u64>())?;
        let record = PageLocked::new(stream.context(), size_of::<FaultRecord>())?;
        let empty = Channel {
            claimed: 0,
            print_used: 0,
            print_capacity: print_capacity as u64,
            prints: memory.address + size_of::<Channel>() as u64,
            record: record.device_address()?,
        };
        let mut mailbox = Self { stream: stream.clone(), memory, record, empty };
        mailbox.clear()?;
        Ok(mailbox)
    }

    pub fn address(&self) -> &CUdeviceptr {
        &self.memory.address
    }

    /// Whether a launch that has finished has faulted.
    pub fn has_fault(&self) -> bool {
        // SAFETY: the record is allocated and aligned, and any bits are a `u32`.
        unsafe { (&raw const (*self.record.data().cast::<FaultRecord>()).site).read_volatile() != 0 }
    }

    /// The stream must be idle, or the record may be half written.
    pub fn fault(&self) -> Option<FaultRecord> {
        // SAFETY: the record is allocated and aligned, and holds only integers.
        self.has_fault().then(|| unsafe { self.record.data().cast::<FaultRecord>().read_volatile() })
    }

    /// The words in the print buffer, and how many were asked for.
    pub fn prints(&self) -> Result<(Vec<u64>, u64)> {
        let mut used = [0];
        self.fetch(self.memory.address + std::mem::offset_of!(Channel, print_used) as u64, &mut used)?;
        let mut words = vec![0; used[0].min(self.empty.print_capacity) as usize];
        self.fetch(self.empty.prints, &mut words)?;
        Ok((words, used[0]))
    }

    fn fetch(&self, from: CUdeviceptr, words: &mut [u64]) -> Result<()> {
        if !words.is_empty() {
            // SAFETY: callers stay inside the allocation, and the copy ends before the borrow does.
            unsafe { copy_to_host(&self.stream, from, words.as_mut_ptr().cast(), size_of_val(words)) }?;
            self.stream.synchronize()?;
        }
        Ok(())
    }

    /// No launch that uses the channel may be running.
    pub fn clear(&mut self) -> Result<()> {
        // SAFETY: no kernel is writing the record. The channel is allocated, and `empty` lies in pageable memory.
        unsafe {
            self.record.data().write_bytes(0, size_of::<FaultRecord>());
            copy_to_device(&self.stream, (&raw const self.empty).cast(), self.memory.address, size_of::<Channel>())
        }
    }
}
