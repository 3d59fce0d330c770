//! Runs work that recurses as deep as a kernel nests, since the caller's stack may be small.

/// Only the pages that the work touches take memory.
const STACK_BYTES: usize = 256 << 20;

pub(crate) fn run<R: Send>(work: impl Fn() -> R + Sync) -> R {
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => work(),
    })
}
