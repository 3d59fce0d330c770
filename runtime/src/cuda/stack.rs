//! A thread for NVRTC and for the driver's assembler, which recurse as deeply as their input is nested.

use crate::{Error, Result};
use std::{panic, thread};

/// The deepest input that was measured, a chain of `!`, takes 2.8 KiB for each byte in NVRTC 13.5.
const STACK_PER_BYTE: usize = 4 << 10;

/// Only the pages that are touched take memory.
const LEAST_STACK: usize = 32 << 20;
const MOST_STACK: usize = 4 << 30;

/// Runs `work` on a stack that is large enough to compile `input_bytes` of text, whatever the caller's own is.
pub(super) fn with_stack_for<R: Send>(input_bytes: usize, work: impl Fn() -> R + Sync) -> Result<R> {
    let mut stack = input_bytes.saturating_mul(STACK_PER_BYTE).clamp(LEAST_STACK, MOST_STACK);
    thread::scope(|scope| {
        loop {
            match thread::Builder::new().name("warpsmith-compile".into()).stack_size(stack).spawn_scoped(scope, &work) {
                Ok(thread) => return Ok(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))),
                // The address space may be limited, and real code needs far less than the deepest.
                Err(_) if stack > LEAST_STACK => stack = LEAST_STACK.max(stack / 4),
                Err(error) => {
                    return Err(Error::out_of_memory(format!("cannot start a thread to compile on: {error}")));
                }
            }
        }
    })
}
