//! A launch as the host hands it over, and what comes back.

use super::worker::Worker;
use super::{Profile, Uses, parallel, stacks};
use crate::Error;
use crate::compile::input::Frames;
use crate::compile::ir::{self, StaticId};
use crate::device::Mem;
use std::num::NonZeroUsize;
use std::sync::Arc;

/// How a simulator runs kernels.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether to look for data races and for reads of unwritten shared memory.
    pub(crate) checkers: bool,
    /// How many steps threads may spin while none of them ends.
    pub(crate) spin_limit: u64,
    /// How many host threads run blocks while the checkers are off, if not one for each core.
    pub(crate) cores: Option<NonZeroUsize>,
}

impl Default for Options {
    fn default() -> Self {
        Self { checkers: true, spin_limit: 10_000_000, cores: None }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    /// Straight from lowering.
    pub kernel: &'a Arc<ir::Kernel>,
    pub body: fn(&Frame),
    pub frames: Frames,
    pub uses: Uses,
    /// The most that one thread's arrays take at one time.
    pub local_bytes: usize,
    pub panics_abort: bool,
    pub grid: [u32; 3],
    pub arguments: &'a [Input],
    /// `[len, 1]` or `[rows, cols]` for each dynamic array.
    pub dynamic: &'a [[usize; 2]],
    /// The values, which may be unaligned, of the `#[constant]` statics that the host has changed.
    pub statics: &'a [(StaticId, *const u8)],
    pub options: &'a Options,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Input {
    /// May be unaligned.
    Value(*const u8),
    Slice {
        data: *mut u8,
        len: usize,
        element_size: usize,
        writable: bool,
    },
}

/// The arguments of a launch, from which each thread takes its parameters.
#[derive(Debug)]
pub struct Frame(pub(super) Vec<Input>);

impl Frame {
    /// # Safety
    ///
    /// The argument must be a `T`.
    pub unsafe fn value<T: Copy>(&self, argument: usize) -> T {
        let Input::Value(value) = self.0[argument] else { unreachable!("the macro asks for a value as a value") };
        // SAFETY: the caller's promise.
        unsafe { value.cast::<T>().read_unaligned() }
    }

    /// # Safety
    ///
    /// The argument must be a slice of `T`, and the result must not outlast the launch. A kernel may name its lifetime.
    pub unsafe fn input<'a, T>(&self, argument: usize) -> &'a Mem<T> {
        // SAFETY: the slice is valid for the launch.
        unsafe { &*self.slice(argument) }
    }

    /// # Safety
    ///
    /// As for [`input`](Self::input). The slice must be writable, and a thread may take it only once.
    pub unsafe fn output<'a, T>(&self, argument: usize) -> &'a mut Mem<T> {
        // SAFETY: the slice is valid for the launch.
        unsafe { &mut *self.slice(argument) }
    }

    #[inline]
    fn slice<T>(&self, argument: usize) -> *mut Mem<T> {
        let Input::Slice { data, len, .. } = self.0[argument] else {
            unreachable!("the macro asks for a slice as one")
        };
        Mem::raw(data.cast(), len)
    }
}

impl Job<'_> {
    pub(super) fn block_size(&self) -> usize {
        self.kernel.block.iter().product::<u32>() as usize
    }

    pub(super) fn block_count(&self) -> u64 {
        self.grid.iter().map(|&blocks| u64::from(blocks)).product()
    }
}

/// Runs a launch to its end or its first failure.
///
/// # Safety
///
/// The arguments and statics must be valid for the types that the body expects, the slices aligned, and nothing else
/// may use the writable ones or write the others meanwhile.
pub(crate) unsafe fn run(job: &Job) -> Result<(), Error> {
    stacks::check_frames(job)?;
    match parallel::worker_count(job) {
        1 => Worker::new(job, false).run(0..job.block_count()),
        // SAFETY: passed on from the caller.
        workers => unsafe { parallel::run(job, workers) },
    }
}

/// Runs a launch and counts its accesses.
///
/// # Safety
///
/// As for [`run`].
pub(crate) unsafe fn profile(job: &Job) -> Result<Profile, Error> {
    stacks::check_frames(job)?;
    let mut worker = Worker::new(job, true);
    worker.run(0..job.block_count())?;
    Ok(worker.machine.watch.profile.take().unwrap_or_default())
}
