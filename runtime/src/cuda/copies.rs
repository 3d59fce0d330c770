//! Enqueues copies and fills on a stream. No function here waits for them.

use crate::Result;
use cudarc::driver::CudaStream;
use cudarc::driver::sys::{self, CUdeviceptr};

/// # Safety
///
/// Both ranges must be valid until the stream has done the copy. This holds also if `from` is pageable memory.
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

/// # Safety
///
/// The range must be valid until the stream has filled it.
pub(super) unsafe fn fill_with_zeros(stream: &CudaStream, to: CUdeviceptr, bytes: usize) -> Result<()> {
    stream.context().bind_to_thread()?;
    // SAFETY: the caller's promise.
    Ok(unsafe { sys::cuMemsetD8Async(to, 0, bytes, stream.cu_stream()) }.result()?)
}
