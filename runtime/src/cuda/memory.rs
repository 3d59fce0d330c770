//! Device memory, and copies to and from it.

use super::driver::allocation_error;
use super::{reading, writing};
use crate::Result;
use cudarc::driver::sys::{self, CUdeviceptr};
use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, DevicePtrMut};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// An allocation whose uses on the streams of its context are ordered by cudarc's events.
pub(crate) struct Memory {
    bytes: CudaSlice<u8>,
    pub address: CUdeviceptr,
    /// The streams that read since the last write. cudarc has one event for reads, and so forgets all but the last.
    /// A stream that is gone has finished its work, since a device waits for its stream when it is dropped.
    readers: Mutex<Vec<Weak<CudaStream>>>,
}

impl Memory {
    pub fn uninitialized(stream: &Arc<CudaStream>, bytes: usize) -> Result<Self> {
        // SAFETY: nothing reads the bytes as values before they are written. The driver refuses to allocate none.
        let bytes = unsafe { stream.alloc(bytes.max(1)) }.map_err(|error| allocation_error(error, bytes, "GPU"))?;
        let address = bytes.device_ptr(stream).0;
        Ok(Self { bytes, address, readers: Mutex::default() })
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
        let mut readers = self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        if !readers.iter().any(|reader| reader.as_ptr() == Arc::as_ptr(stream)) {
            readers.retain(|reader| reader.strong_count() > 0);
            readers.push(Arc::downgrade(stream));
        }
        drop(readers);
        let (address, _record) = self.bytes.device_ptr(stream);
        enqueue(address)
    }

    /// Calls `enqueue` with the address, for work on `stream` that writes the memory.
    pub fn write(&mut self, stream: &Arc<CudaStream>, enqueue: impl FnOnce(CUdeviceptr) -> Result<()>) -> Result<()> {
        if !stream.context().is_managing_stream_synchronization() {
            return writing(&mut self.bytes, stream, enqueue);
        }
        let readers = self.readers.get_mut().unwrap_or_else(PoisonError::into_inner);
        if readers.len() > 1 {
            let mut others = readers.iter().filter_map(Weak::upgrade).filter(|reader| reader != stream);
            others.try_for_each(|reader| stream.join(&reader))?;
        }
        readers.clear();
        let (address, _record) = self.bytes.device_ptr_mut(stream);
        enqueue(address)
    }

    pub fn as_cudarc(&self) -> &CudaSlice<u8> {
        &self.bytes
    }

    /// The slice, with events that cover every use so far.
    pub fn as_cudarc_mut(&mut self) -> Result<&mut CudaSlice<u8>> {
        if self.readers.get_mut().is_ok_and(|readers| readers.len() > 1) {
            self.write(&self.bytes.stream().clone(), |_| Ok(()))?;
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
