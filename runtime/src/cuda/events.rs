//! The two events by which cudarc orders the uses of a slice.
//!
//! cudarc records a write only through `&mut`, which the parts of a split buffer do not have.

use crate::Result;
use cudarc::driver::sys::{CUevent, CUevent_wait_flags};
use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, DevicePtrMut, SyncOnDrop, result};

/// One event of a slice, or none if the slice was made while its context tracked none.
pub(super) struct SliceEvent(Option<CUevent>);

// SAFETY: the driver lets any thread use an event.
unsafe impl Send for SliceEvent {}
// SAFETY: as above.
unsafe impl Sync for SliceEvent {}

impl SliceEvent {
    /// The events of the last read and of the last write.
    ///
    /// # Safety
    ///
    /// They must not be used once `slice` is dropped.
    pub unsafe fn both_of(slice: &mut CudaSlice<u8>, stream: &CudaStream) -> [Self; 2] {
        let recorded_by = |mut guard: SyncOnDrop| match &mut guard {
            SyncOnDrop::Record(target) => Self(target.take().map(|(event, _)| event.cu_event())),
            SyncOnDrop::Sync(_) => Self(None),
        };
        let read = recorded_by(slice.device_ptr(stream).1);
        [read, recorded_by(slice.device_ptr_mut(stream).1)]
    }

    /// Makes the later work of `stream` wait for the event.
    pub fn precede(&self, stream: &CudaStream) -> Result<()> {
        let Some(event) = self.0 else { return Ok(()) };
        stream.context().bind_to_thread()?;
        // SAFETY: the stream is alive, and so is the event, by the promise of `both_of`.
        Ok(unsafe { result::stream::wait_event(stream.cu_stream(), event, CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT) }?)
    }

    /// Moves the event to the end of the work so far on `stream`.
    pub fn record(&self, stream: &CudaStream) -> Result<()> {
        let Some(event) = self.0 else { return Ok(()) };
        stream.context().bind_to_thread()?;
        // SAFETY: as above.
        Ok(unsafe { result::event::record(event, stream.cu_stream()) }?)
    }
}
