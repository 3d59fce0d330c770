//! Stacks for simulated threads, and the limits on the memory that threads take.
//!
//! A stack is reserved for the worst case, since only the pages that a thread touches take memory. A new stack costs
//! system calls and page faults, so stacks are pooled between launches.

use super::Job;
use crate::Error;
use crate::compile::input::Frames;
use crate::compile::ir::{Space, Stmt};
use crate::lock::lock;
use corosensei::stack::DefaultStack;
use std::sync::{Mutex, MutexGuard};

/// The most bytes of arrays and structs that a kernel's functions may hold by value.
const MOST_HELD: usize = 64 << 20;
/// The most bytes of one array that is copied as a whole. The copy lies on the stack, and the checkers keep many bytes
/// for each of its scalars.
const MOST_COPIED: usize = 4 << 20;
/// The most memory that all started and unfinished threads may take together, for their stacks and local arrays.
const MOST_FOR_THREADS: usize = 800 << 20;
/// No further block starts while this many threads have stacks. Each stack takes two of the 65,530 memory mappings that
/// Linux allows.
const MOST_RESIDENT_THREADS: usize = 16_384;

/// Room for the frames of the simulator and the standard library, such as those of a panic.
const SPARE: usize = 256 << 10;
/// The largest stack. `Frames::at_most` overestimates, so it may be larger, but a kernel that really needs this much
/// fails one of the other limits.
const MOST_RESERVED: usize = 2 << 30;

/// A stack is pooled only if it is small and was little used, since the pages that were touched keep their memory.
const LARGEST_POOLED: usize = 16 << 20;
const DEEPEST_POOLED: usize = 64 << 10;
const MOST_POOLED: usize = 4096;

/// The stacks that no launch uses, each with its size.
fn pool() -> MutexGuard<'static, Vec<(usize, DefaultStack)>> {
    static POOL: Mutex<Vec<(usize, DefaultStack)>> = Mutex::new(Vec::new());
    lock(&POOL)
}

fn limit(job: &Job, problem: String) -> Error {
    Error::limit(format!("kernel `{}` at {} {problem}", job.kernel.name, job.kernel.at))
}

/// Refuses a kernel whose values are too large for even one simulated thread.
pub(super) fn check_frames(job: &Job) -> Result<(), Error> {
    let copied = if job.frames.at_most > MOST_COPIED { largest_copy(&job.kernel.body) } else { 0 };
    if copied > MOST_COPIED {
        let problem = format!("copies {copied} bytes at once, but the simulator's limit is {MOST_COPIED}");
        return Err(limit(job, problem + ". Let each thread copy a part"));
    }
    let bytes = job.frames.held;
    if bytes <= MOST_HELD {
        return Ok(());
    }
    let problem = format!(
        "holds {bytes} bytes of arrays and structs by value, but the simulator's limit is {MOST_HELD}. Those in \
         branches that never run count too, since rustc makes room for them. A `local::array` takes none until it runs"
    );
    Err(limit(job, problem))
}

fn largest_copy(body: &[Stmt]) -> usize {
    let of_statement = |statement: &Stmt| match statement {
        Stmt::Assign { value, .. } => value.ty().size(),
        _ => statement.bodies().into_iter().map(|inner| largest_copy(inner)).fold(0, usize::max),
    };
    body.iter().map(of_statement).fold(0, usize::max)
}

/// How many blocks surely fit in memory at once.
pub(super) fn blocks_that_fit(job: &Job) -> usize {
    let for_one_thread = job.frames.held.saturating_mul(4).saturating_add(job.local_bytes);
    MOST_FOR_THREADS / for_one_thread.saturating_mul(job.block_size()).max(1)
}

/// How many blocks of `block_size` threads the simulator holds at once, if all their threads wait.
pub(crate) fn resident_blocks(frames: Frames, local_bytes: usize, block_size: usize) -> usize {
    /// A generous size for the frames of a waiting thread, apart from its arrays and structs.
    const PLAIN_FRAMES: usize = 32 << 10;
    let for_one_thread = frames.held.saturating_mul(4).saturating_add(local_bytes + frames.in_library + PLAIN_FRAMES);
    (MOST_RESIDENT_THREADS.min(MOST_FOR_THREADS / for_one_thread) / block_size).max(1)
}

/// Makes launches that need stacks for more `threads` than a block has run one at a time, while the result lives. Two of
/// them could use up the memory mappings of the process.
pub(crate) fn reserve_stacks(threads: usize) -> Option<MutexGuard<'static, ()>> {
    static LARGE_LAUNCH: Mutex<()> = Mutex::new(());
    (threads > 1024).then(|| lock(&LARGE_LAUNCH))
}

pub(super) struct Stacks<'a> {
    job: &'a Job<'a>,
    size: usize,
    free: Vec<DefaultStack>,
    in_use: usize,
    /// The most stack that a thread was seen to use.
    pub depth: usize,
}

impl<'a> Stacks<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        let variables = job.kernel.variables.iter().filter(|variable| variable.space == Space::Local);
        let copies = variables.fold(0, |total: usize, variable| total.saturating_add(variable.ty.size())) * 4;
        let size = (job.frames.at_most.max(copies).min(MOST_RESERVED - SPARE) + SPARE).next_power_of_two();
        let mut pool = pool();
        let pooled = pool.extract_if(.., |(known, _)| *known == size).take(job.block_size());
        Self { job, size, free: pooled.map(|(_, stack)| stack).collect(), in_use: 0, depth: 0 }
    }

    fn bytes_for_each_thread(&self) -> usize {
        self.depth + self.job.frames.in_library + self.job.local_bytes
    }

    /// Whether one more block may start while the others still wait.
    pub fn has_room_for_a_block(&self) -> bool {
        let bytes = (self.in_use + self.job.block_size()) * self.bytes_for_each_thread();
        self.in_use == 0 || (self.in_use < MOST_RESIDENT_THREADS && bytes <= MOST_FOR_THREADS)
    }

    pub fn take(&mut self) -> Result<DefaultStack, Error> {
        // Once one thread waits, all threads of its block start before it goes on.
        let (threads, each) = (self.job.block_size().max(self.in_use + 1), self.bytes_for_each_thread());
        if self.in_use > 0 && threads * each > MOST_FOR_THREADS {
            let problem = format!(
                "needs {} bytes on the simulator, for {threads} threads that wait with {each} bytes each, but the \
                 limit is {MOST_FOR_THREADS}. Use smaller blocks or smaller arrays",
                threads * each
            );
            return Err(limit(self.job, problem));
        }
        let refused = |error| limit(self.job, format!("needs stacks of {} bytes, but got: {error}", self.size));
        let stack = self.free.pop().map_or_else(|| DefaultStack::new(self.size), Ok).map_err(refused)?;
        self.in_use += 1;
        Ok(stack)
    }

    pub fn give_back(&mut self, stack: DefaultStack) {
        self.in_use -= 1;
        self.free.push(stack);
    }
}

impl Drop for Stacks<'_> {
    fn drop(&mut self) {
        if self.size <= LARGEST_POOLED && self.depth + self.job.frames.in_library <= DEEPEST_POOLED {
            let mut pool = pool();
            pool.extend(self.free.drain(..).map(|stack| (self.size, stack)));
            let oldest = pool.len().saturating_sub(MOST_POOLED);
            pool.drain(..oldest);
        }
    }
}
