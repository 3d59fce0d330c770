//! A thread's local variables. AddressSanitizer puts those whose address is taken in separate *frames*. A frame is
//! reused as late as possible after its function returns, so that an access through a dangling pointer is detected, and
//! does not hit the next call's variables.

use crate::shadow::{AFTER_RETURN, AFTER_SCOPE, Shadow};
use corosensei::stack::{DefaultStack, Stack};
use std::ops::Range;

/// The size of a thread's stack: room for the most local memory that a thread may have, and for the frames.
pub const STACK_BYTES: usize = (2 << 20) + FRAME_BYTES;

/// The room for the frames, which take the far end of the stack.
const FRAME_BYTES: usize = 256 << 10;

/// A margin that is larger than the guard page of a stack, on any host.
const GUARD_BYTES: usize = 64 << 10;

/// The least size of a frame. Compiled code assumes this size or a greater power of two.
const LEAST_FRAME: usize = 64;

pub struct Locals {
    shadow: Shadow,
    room_for_frames: Range<usize>,
    /// The frames, in the order of their calls. Those of all calls that have not returned are among them.
    frames: Vec<Range<usize>>,
    /// The highest address at which any frame so far has ended.
    frames_reached: usize,
    /// The part of the stack that was in use when the thread last stopped.
    in_use: Range<usize>,
}

/// Roughly the stack pointer: an address below the variables of all calls in progress.
#[inline(never)]
fn stack_pointer() -> usize {
    let marker = 0u8;
    std::hint::black_box(&raw const marker).addr()
}

impl Locals {
    /// # Safety
    ///
    /// `stack` must serve only this thread, and outlive the result.
    pub unsafe fn new(stack: &DefaultStack, shadow: Shadow) -> Self {
        let (low, high) = (stack.limit().get() + GUARD_BYTES, stack.base().get());
        let room_for_frames = low..low + FRAME_BYTES - GUARD_BYTES;
        Self { shadow, room_for_frames, frames: Vec::new(), frames_reached: low, in_use: high..high }
    }

    /// The address of a new frame, or 0, which makes compiled code use the stack itself.
    pub fn new_frame(&mut self, bytes: usize) -> usize {
        let bytes = bytes.next_power_of_two().max(LEAST_FRAME);
        if self.next_frame(bytes).is_none() {
            // SAFETY: the frames lie in this thread's stack.
            let has_returned = |frame: &mut Range<usize>| unsafe { self.shadow.mark_of(frame.start) } == AFTER_RETURN;
            while self.frames.pop_if(has_returned).is_some() {}
        }
        let Some(frame) = self.next_frame(bytes) else { return 0 };
        // SAFETY: the frame lies in this thread's stack, and is free. Its last word must be a valid pointer, since
        // compiled code writes a zero byte through it on return. Nothing reads that byte.
        unsafe {
            self.shadow.clear(frame.clone());
            std::ptr::with_exposed_provenance_mut::<usize>(frame.end).sub(1).write(frame.start);
        }
        self.frames_reached = self.frames_reached.max(frame.end);
        self.frames.push(frame.clone());
        frame.start
    }

    fn next_frame(&self, bytes: usize) -> Option<Range<usize>> {
        let start = self.frames.last().map_or(self.room_for_frames.start, |last| last.end).next_multiple_of(bytes);
        Some(start..start + bytes).filter(|frame| frame.end <= self.room_for_frames.end)
    }

    pub fn holds(&self, start: usize, end: usize) -> bool {
        self.room_for_frames.start <= start && end <= self.in_use.end
    }

    /// What is wrong with the running thread's access to bytes that these locals [hold](Self::holds), if anything.
    pub fn problem(&self, start: usize, end: usize) -> Option<&'static str> {
        // SAFETY: the bytes lie in this thread's stack.
        match unsafe { self.shadow.objection(start, end) } {
            Some(AFTER_SCOPE) => Some("a local variable after its scope"),
            Some(AFTER_RETURN) => Some("a local variable after its function returned"),
            None if end <= self.frames_reached || start > stack_pointer() => None,
            _ => Some("outside a local variable"),
        }
    }

    /// Records how much of the stack is in use, so that `drop` can clear the marks there. The thread calls this each
    /// time it stops, since it may never be resumed to clear them itself.
    pub fn note_depth(&mut self) {
        self.in_use.start = stack_pointer();
    }
}

impl Drop for Locals {
    fn drop(&mut self) {
        // SAFETY: both lie in this thread's stack, which is still there.
        unsafe {
            self.shadow.clear(self.room_for_frames.start..self.frames_reached);
            self.shadow.clear(self.in_use.clone());
        }
    }
}
