//! The two events by which cudarc orders the uses of a slice.
//!
//! cudarc records a write only through a `&mut` of the whole slice, which the parts of a split buffer do not have. So
//! warpsmith records and waits for the events itself.

use crate::Result;
use cudarc::driver::sys::{CUevent, CUevent_wait_flags};
use cudarc::driver::{CudaEvent, CudaSlice, CudaStream, DevicePtr, DevicePtrMut, SyncOnDrop, result};

/// One event of a slice.
pub(super) struct SliceEvent {
    event: CUevent,
    /// An event of our own, which stands in if the slice was made while its context tracked no events.
    _own: Option<CudaEvent>,
}

// SAFETY: the driver lets any thread use an event.
unsafe impl Send for SliceEvent {}
// SAFETY: as above.
unsafe impl Sync for SliceEvent {}

impl SliceEvent {
    /// The events of the last read and of the last write.
    ///
    /// # Safety
    ///
    /// The events must not be used once `slice` is dropped.
    pub unsafe fn both_of(slice: &mut CudaSlice<u8>, stream: &CudaStream) -> Result<[Self; 2]> {
        let read = Self::recorded_by(slice.device_ptr(stream).1, stream)?;
        Ok([read, Self::recorded_by(slice.device_ptr_mut(stream).1, stream)?])
    }

    fn recorded_by(mut guard: SyncOnDrop, stream: &CudaStream) -> Result<Self> {
        if let SyncOnDrop::Record(target) = &mut guard
            && let Some((event, _)) = target.take()
        {
            return Ok(Self { event: event.cu_event(), _own: None });
        }
        let own = stream.context().new_event(None)?;
        Ok(Self { event: own.cu_event(), _own: Some(own) })
    }

    /// Makes the later work of `stream` wait for the event.
    pub fn precede(&self, stream: &CudaStream) -> Result<()> {
        stream.context().bind_to_thread()?;
        let flags = CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT;
        // SAFETY: the stream is alive, and so is the event, by the promise of `both_of`.
        Ok(unsafe { result::stream::wait_event(stream.cu_stream(), self.event, flags) }?)
    }

    /// Moves the event to the end of the work so far on `stream`.
    pub fn record(&self, stream: &CudaStream) -> Result<()> {
        stream.context().bind_to_thread()?;
        // SAFETY: as above.
        Ok(unsafe { result::event::record(self.event, stream.cu_stream()) }?)
    }
}
