//! Device memory, and copies to and from it.

use super::driver::allocation_error;
use super::events::SliceEvent;
use super::reading;
use crate::Result;
use cudarc::driver::sys::{self, CUdeviceptr};
use cudarc::driver::{CudaSlice, CudaStream, DevicePtr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// An allocation whose uses on the streams of its context are ordered by cudarc's events.
///
/// Host threads may use different parts of it at once. The last write's event still follows every earlier use.
pub(crate) struct Memory {
    bytes: CudaSlice<u8>,
    pub address: CUdeviceptr,
    last_read: SliceEvent,
    last_write: SliceEvent,
    /// Held while an event is recorded, but not while work is enqueued, since a launch may take two parts.
    uses: Mutex<Uses>,
}

#[derive(Default)]
struct Uses {
    count: u64,
    /// The streams that read since the last write. cudarc has one event for reads, and so forgets all but the last.
    /// A stream that is gone has finished its work, since a device waits for its stream when it is dropped.
    readers: Vec<Weak<CudaStream>>,
}

impl Memory {
    pub fn uninitialized(stream: &Arc<CudaStream>, bytes: usize) -> Result<Self> {
        // SAFETY: nothing reads the bytes as values before they are written. The driver refuses to allocate none.
        let mut bytes = unsafe { stream.alloc(bytes.max(1)) }.map_err(|error| allocation_error(error, bytes, "GPU"))?;
        let address = bytes.device_ptr(stream).0;
        // SAFETY: they are kept beside the slice, which is never replaced.
        let [last_read, last_write] = unsafe { SliceEvent::both_of(&mut bytes, stream) };
        Ok(Self { bytes, address, last_read, last_write, uses: Mutex::default() })
    }

    pub fn zeroed(stream: &Arc<CudaStream>, bytes: usize) -> Result<Self> {
        let mut memory = Self::uninitialized(stream, bytes)?;
        stream.memset_zeros(&mut memory.bytes)?;
        Ok(memory)
    }

    /// Calls `enqueue` with the address, for work on `stream` that reads the memory.
    pub fn read(&self, stream: &Arc<CudaStream>, enqueue: impl FnOnce(CUdeviceptr) -> Result<()>) -> Result<()> {
        if !stream.context().is_managing_stream_synchronization() {
            return reading(&self.bytes, stream, enqueue);
        }
        self.last_write.precede(stream)?;
        let enqueued = enqueue(self.address);
        let mut uses = self.uses();
        uses.count += 1;
        if !uses.readers.iter().any(|reader| reader.as_ptr() == Arc::as_ptr(stream)) {
            uses.readers.retain(|reader| reader.strong_count() > 0);
            uses.readers.push(Arc::downgrade(stream));
        }
        enqueued.and(self.last_read.record(stream))
    }

    /// Calls `enqueue` with the address, for work on `stream` that writes the memory.
    pub fn write(&self, stream: &Arc<CudaStream>, enqueue: impl FnOnce(CUdeviceptr) -> Result<()>) -> Result<()> {
        let tracks_events = || stream.context().is_managing_stream_synchronization();
        let (enqueued, followed) = if tracks_events() {
            let followed = self.follow_all(&self.uses(), stream)?;
            (enqueue(self.address), Some(followed))
        } else {
            // Without events, a write is ordered as a read is.
            (reading(&self.bytes, stream, enqueue), None)
        };
        // Another thread may have made a second stream meanwhile, or used another part.
        if !tracks_events() {
            return enqueued;
        }
        let mut uses = self.uses();
        if followed != Some(uses.count) {
            self.follow_all(&uses, stream)?;
        }
        uses.count += 1;
        uses.readers.clear();
        enqueued.and(self.last_write.record(stream))
    }

    /// Makes `stream` wait for every use so far, and gives their count.
    fn follow_all(&self, uses: &Uses, stream: &Arc<CudaStream>) -> Result<u64> {
        if uses.readers.len() > 1 {
            let mut others = uses.readers.iter().filter_map(Weak::upgrade).filter(|reader| reader != stream);
            others.try_for_each(|reader| stream.join(&reader))?;
        }
        self.last_read.precede(stream)?;
        self.last_write.precede(stream)?;
        Ok(uses.count)
    }

    fn uses(&self) -> MutexGuard<'_, Uses> {
        self.uses.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn as_cudarc(&self) -> &CudaSlice<u8> {
        &self.bytes
    }

    /// The slice, with events that cover every use so far.
    pub fn as_cudarc_mut(&mut self) -> Result<&mut CudaSlice<u8>> {
        if self.uses().readers.len() > 1 {
            self.write(self.bytes.stream(), |_| Ok(()))?;
        }
        Ok(&mut self.bytes)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // cudarc frees on the current context, and after the uses that its events know.
        let _ = self.bytes.context().bind_to_thread();
        let _ = self.as_cudarc_mut();
    }
}

/// # Safety
///
/// Both ranges must be valid until the copy is done. From pageable memory it is done with `from` when this returns.
pub(crate) unsafe fn copy_to_device(stream: &CudaStream, from: *const u8, to: CUdeviceptr, bytes: usize) -> Result<()> {
    stream.context().bind_to_thread()?;
    // SAFETY: the caller's promise.
    Ok(unsafe { sys::cuMemcpyHtoDAsync_v2(to, from.cast(), bytes, stream.cu_stream()) }.result()?)
}

/// # Safety
///
/// Both ranges must be valid until the stream has done the copy.
pub(crate) unsafe fn copy_to_host(stream: &CudaStream, from: CUdeviceptr, to: *mut u8, bytes: usize) -> Result<()> {
    stream.context().bind_to_thread()?;
    // SAFETY: the caller's promise.
    Ok(unsafe { sys::cuMemcpyDtoHAsync_v2(to.cast(), from, bytes, stream.cu_stream()) }.result()?)
}

/// # Safety
///
/// Both ranges must be valid until the stream has done the copy, and must not overlap.
pub(crate) unsafe fn copy_on_device(
    stream: &CudaStream,
    from: CUdeviceptr,
    to: CUdeviceptr,
    bytes: usize,
) -> Result<()> {
    stream.context().bind_to_thread()?;
    // SAFETY: the caller's promise.
    Ok(unsafe { sys::cuMemcpyDtoDAsync_v2(to, from, bytes, stream.cu_stream()) }.result()?)
}
