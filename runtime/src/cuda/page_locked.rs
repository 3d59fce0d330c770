//! Host memory that the GPU reaches directly.

use super::driver::allocation_error;
use crate::Result;
use cudarc::driver::sys::{self, CUdeviceptr};
use cudarc::driver::{CudaContext, result};
use std::sync::Arc;

/// Page-locked memory that starts as zeros, aligned to at least 256 bytes. The owner must wait for the GPU before
/// dropping it.
pub(crate) struct PageLocked {
    context: Arc<CudaContext>,
    data: *mut u8,
}

// SAFETY: a `PageLocked` owns its allocation, and gives out only raw pointers.
unsafe impl Send for PageLocked {}
// SAFETY: as above.
unsafe impl Sync for PageLocked {}

impl PageLocked {
    pub fn new(context: &Arc<CudaContext>, bytes: usize) -> Result<Self> {
        context.bind_to_thread()?;
        // SAFETY: the context is bound.
        let data = unsafe { result::malloc_host(bytes.max(1), sys::CU_MEMHOSTALLOC_DEVICEMAP) };
        let data = data.map_err(|error| allocation_error(error, bytes, "pinned"))?.cast::<u8>();
        // SAFETY: the allocation is that long.
        unsafe { data.write_bytes(0, bytes) };
        Ok(Self { context: context.clone(), data })
    }

    pub fn data(&self) -> *mut u8 {
        self.data
    }

    pub(super) fn device_address(&self) -> Result<CUdeviceptr> {
        let mut address = 0;
        // SAFETY: the allocation is mapped.
        unsafe { sys::cuMemHostGetDevicePointer_v2(&mut address, self.data.cast(), 0) }.result()?;
        Ok(address)
    }
}

impl Drop for PageLocked {
    fn drop(&mut self) {
        if self.context.bind_to_thread().is_ok() {
            // SAFETY: `malloc_host` gave the pointer, and nothing uses it any more.
            let _ = unsafe { result::free_host(self.data.cast()) };
        }
    }
}
