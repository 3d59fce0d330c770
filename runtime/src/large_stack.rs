//! Gives deeply recursive work a large stack, since the caller's stack may be small. Only the pages of a stack that the
//! work touches take memory.

use crate::{Error, Result};
use corosensei::stack::DefaultStack;
use std::{io, panic, thread};

const STACK_FOR_A_PASS: usize = 256 << 20;

/// The stack for each byte of a compiler's input. The worst input known, a chain of `!`, takes 2.8 KiB for each byte in
/// NVRTC 13.5.
const STACK_PER_BYTE: usize = 4 << 10;
const LEAST_STACK: usize = 32 << 20;
const MOST_STACK: usize = 4 << 30;

/// Runs a pass over a kernel's IR on the caller's thread, since starting a thread takes about as long as a small pass.
/// If there is no room for a new stack, the pass runs on the caller's.
pub(crate) fn run<R>(work: impl FnOnce() -> R) -> R {
    match DefaultStack::new(STACK_FOR_A_PASS) {
        Ok(stack) => corosensei::on_stack(stack, work),
        Err(_) => work(),
    }
}

/// Runs lowering on a thread of its own, since it keeps state in thread-locals: the caller's may be destroyed already,
/// and a panic must leave none of them set. If no thread can start, it runs on the caller's stack.
pub(crate) fn run_lowering<R: Send>(work: impl Fn() -> R + Sync) -> R {
    on_thread(STACK_FOR_A_PASS, &work).unwrap_or_else(|_| work())
}

/// Runs NVRTC or the driver's assembler on a stack that is large enough for `input_bytes` of text.
pub(crate) fn run_compiler<R: Send>(input_bytes: usize, work: impl Fn() -> R + Sync) -> Result<R> {
    let mut stack_bytes = input_bytes.saturating_mul(STACK_PER_BYTE).clamp(LEAST_STACK, MOST_STACK);
    loop {
        match on_thread(stack_bytes, &work) {
            Ok(result) => return Ok(result),
            // The address space may be limited, and real code needs far less stack than the deepest input.
            Err(_) if stack_bytes > LEAST_STACK => stack_bytes = LEAST_STACK.max(stack_bytes / 4),
            Err(error) => return Err(Error::out_of_memory(format!("cannot start a thread to compile on: {error}"))),
        }
    }
}

/// Fails only if the thread cannot start. A panic in `work` goes on in the caller.
fn on_thread<R: Send>(stack_bytes: usize, work: impl FnOnce() -> R + Send) -> io::Result<R> {
    let builder = thread::Builder::new().name("warpsmith-compile".into()).stack_size(stack_bytes);
    thread::scope(|scope| {
        let joined = builder.spawn_scoped(scope, work)?.join();
        Ok(joined.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
