//! Waiting for streams, and keeping work off a stream that is capturing a CUDA graph.

use crate::{Error, Result};
use cudarc::driver::sys::CUstreamCaptureStatus;
use cudarc::driver::{CudaStream, result};

#[inline]
pub(super) fn is_default(stream: &CudaStream) -> bool {
    stream.cu_stream().is_null()
}

/// Whether `stream` is capturing a graph. The default stream cannot, which spares its launches a call to the driver.
#[inline]
pub(super) fn is_capturing(stream: &CudaStream) -> Result<bool> {
    Ok(!is_default(stream) && stream.capture_status()? != CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE)
}

/// Fails if `stream` is capturing. Call it before putting any work on the stream.
#[inline]
pub(crate) fn refuse_capture(stream: &CudaStream) -> Result<()> {
    if is_capturing(stream)? { Err(capture_error()) } else { Ok(()) }
}

#[cold]
fn capture_error() -> Error {
    Error::argument(
        "this needs a stream that is capturing a CUDA graph, and warpsmith cannot take part in a capture: a replay could \
         outlive the buffers, the constants and the compiled kernels that it uses. Do this before `begin_capture` or \
         after `end_capture`"
            .into(),
    )
}

/// Makes the later work of `stream` wait for the work so far on `other`. It fails if `other` is capturing, since
/// `stream` would become a part of the capture.
pub(crate) fn join(stream: &CudaStream, other: &CudaStream) -> Result<()> {
    if stream == other {
        return Ok(());
    }
    refuse_capture(other)?;
    Ok(stream.join(other)?)
}

/// Waits for the work so far on `stream`. An error that cudarc kept from an earlier call is returned only after the
/// wait.
pub(crate) fn finish(stream: &CudaStream) -> Result<()> {
    let kept = stream.context().check_err();
    stream.context().bind_to_thread()?;
    refuse_capture(stream)?;
    // SAFETY: the stream is alive.
    let finished = unsafe { result::stream::synchronize(stream.cu_stream()) };
    Ok(kept.and(finished)?)
}
