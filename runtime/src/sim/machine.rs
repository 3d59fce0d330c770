//! The state of a launch on one host thread, as device code finds it.

use super::attention::Attending;
use super::block::{Block, Met, Wait};
use super::sections::SectionTree;
use super::sized::SizedArrays;
use super::spin::SpinWatch;
use super::watch::{FIRST_FUEL, LATER_FUEL, Watch};
use super::{HeapBytes, Job, Location, WARP_SIZE, divergence};
use crate::compile::ir::{Kernel, StaticId};
use crate::{Dim3, Fault};
use corosensei::Yielder;
use std::alloc::Layout;
use std::cell::Cell;
use std::ptr;
use std::sync::Arc;

thread_local! {
    static CURRENT: Cell<*mut Machine> = const { Cell::new(ptr::null_mut()) };
}

/// Calls `action` with the machine of the launch that runs on this host thread, if there is one.
///
/// `action` must neither run device code nor switch coroutines. A nested call gives `None`, since the pointer to the
/// machine is cleared while `action` runs.
#[inline(always)]
pub(super) fn with<R>(action: impl FnOnce(&mut Machine) -> R) -> Option<R> {
    // One look-up of the thread-local serves three accesses, which saves time in the debug builds that tests run.
    let current = CURRENT.with(|current| current as *const Cell<*mut Machine> as *mut *mut Machine);
    // SAFETY: this host thread's cell outlives the call, and no reference into it exists.
    let machine = unsafe { *current };
    if machine as usize == 0 {
        return None;
    }
    // SAFETY: as above. `Machine::while_current` keeps the machine alive, and no other reference to it is in use.
    let result = unsafe {
        *current = ptr::null_mut();
        let result = action(&mut *machine);
        *current = machine;
        result
    };
    Some(result)
}

/// Runs host code, such as a `Display`, as if no launch were running. With a GPU, such code also runs outside the
/// launch.
pub fn as_host_code<R>(run: impl FnOnce() -> R) -> R {
    let _restore = Restore(CURRENT.replace(ptr::null_mut()));
    run()
}

struct Restore(*mut Machine);

impl Drop for Restore {
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}

/// Where a thread is in its launch.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub thread: [u32; 3],
    pub block: [u32; 3],
    pub block_dim: [u32; 3],
    pub grid_dim: [u32; 3],
}

/// The position along each axis of item `number` in a block or a grid of this `size`.
pub(super) fn coordinates(number: u64, size: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = size.map(u64::from);
    [number % x, number / x % y, number / x / y].map(|along| along as u32)
}

/// Where in the source a thread failed. A panic lends its file name only for a moment, so the name is owned.
pub(super) struct FailurePlace {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl From<&std::panic::Location<'_>> for FailurePlace {
    fn from(at: &std::panic::Location) -> Self {
        Self { file: at.file().into(), line: at.line(), column: at.column() }
    }
}

pub(super) struct Machine {
    pub kernel: Arc<Kernel>,
    pub block_dim: [u32; 3],
    pub grid_dim: [u32; 3],
    thread_positions: Vec<[u32; 3]>,
    pub given_shapes: Vec<[usize; 3]>,
    pub sized: SizedArrays,
    pub statics: Vec<(StaticId, HeapBytes)>,
    /// The block whose turn it is.
    pub block: Block,
    /// The number of the running thread in its block.
    pub thread: usize,
    /// Suspends the running thread, which hands control back to the worker.
    pub yielder: *const Yielder<(), ()>,
    /// The most stack that a thread was seen to use.
    pub stack_depth: usize,
    pub watch: Watch,
    /// The sections are tracked only for a kernel in which a thread may skip a meeting.
    pub sections: Option<SectionTree>,
    pub spins: SpinWatch,
    _attending: Attending,
    /// How many blocks have not begun.
    blocks_left: u64,
    pub panics_abort: bool,
    pub panicked_at: Option<FailurePlace>,
    pub failure: Option<Fault>,
}

impl Machine {
    pub fn new(job: &Job, profiles: bool) -> Self {
        let block_dim = job.kernel.block;
        let aligned = |&(id, value): &(StaticId, *const u8)| {
            // The type's alignment is not known here, but it divides both the size and the static's address.
            let align = 1 << id.size.max(1).trailing_zeros().min(id.address.trailing_zeros());
            let layout = Layout::from_size_align(id.size, align).expect("a static has a valid layout");
            // SAFETY: whoever runs a job vouches for its statics.
            (id, unsafe { HeapBytes::copy_of(value, layout, 1) })
        };
        let threads = 0..block_dim.iter().product::<u32>();
        Self {
            kernel: job.kernel.clone(),
            block_dim,
            grid_dim: job.grid,
            thread_positions: threads.map(|thread| coordinates(thread.into(), block_dim)).collect(),
            given_shapes: job.given_shapes.to_vec(),
            sized: SizedArrays::of(job),
            statics: job.statics.iter().filter(|(id, _)| id.size > 0).map(aligned).collect(),
            block: Block::default(),
            thread: 0,
            yielder: ptr::null(),
            stack_depth: 0,
            watch: Watch::new(job, profiles),
            sections: job.uses.meetings_apart.then(|| SectionTree::new(job.uses.grid_syncs)),
            _attending: Attending::to(job, profiles),
            spins: SpinWatch::new(job.options.spin_limit),
            blocks_left: job.block_count(),
            panics_abort: job.panics_abort,
            panicked_at: None,
            failure: None,
        }
    }

    /// Lets the device code that `run` resumes find this machine.
    #[inline]
    pub fn while_current<R>(&mut self, run: impl FnOnce() -> R) -> R {
        let _restore = Restore(CURRENT.replace(self));
        run()
    }

    /// Updates `stack_depth`. Only the running thread may call this. Its yielder lies at the start of its stack, which
    /// grows downwards.
    #[inline(always)]
    pub fn note_stack_depth(&mut self) {
        let here = 0u8;
        let depth = (self.yielder as usize).saturating_sub(&raw const here as usize);
        if depth > self.stack_depth {
            self.stack_depth = depth;
        }
    }

    pub fn position(&self) -> Position {
        let Self { block_dim, grid_dim, .. } = *self;
        Position { thread: self.thread_positions[self.thread], block: self.block.index, block_dim, grid_dim }
    }

    pub fn begin_block(&mut self, number: u64) {
        let size = self.thread_positions.len();
        self.block.begin(number, coordinates(number, self.grid_dim), size);
        self.blocks_left = self.grid_dim.map(u64::from).iter().product::<u64>() - number - 1;
        self.spins.progress();
        if let Some(checker) = &mut self.watch.checker {
            self.block.order = checker.order.begin_block(number, size);
        }
    }

    pub fn begin_turn(&mut self) {
        self.watch.fuel = if self.block.started == 0 { FIRST_FUEL } else { LATER_FUEL };
        self.block.ready.extend(self.block.paused.drain(..));
        if let Some(checker) = &mut self.watch.checker {
            checker.order.begin_turn(&mut self.block.order);
        }
    }

    pub fn end_turn(&mut self) {
        self.report_unwritten();
        if self.block.live == 0 {
            return self.end_phase();
        }
        let stuck = self.block.threads.iter().enumerate().find_map(|(number, thread)| Some((number, thread.wait?.at)));
        if let Some((thread, at)) =
            stuck.filter(|_| self.block.paused.is_empty() && self.block.at_grid_barrier.is_none())
        {
            self.fail(thread, at, divergence::report(&self.block));
        }
    }

    /// Pauses the running thread until the block's next turn. Returns `true`, since the thread must then stop.
    pub fn pause(&mut self) -> bool {
        self.settle();
        self.block.paused.push(self.thread);
        true
    }

    pub fn endless_spin(&self) -> String {
        let mut message = format!(
            "endless spin: threads have polled atomics for more than {} steps, and none got any further\n\
             help: if the wait is only long, raise the simulator's `spin_limit`",
            self.spins.limit
        );
        if self.blocks_left > 0 {
            message += &format!("\nnote: {} blocks cannot start until others end", self.blocks_left);
        }
        message
    }

    /// Makes the next thread that has not started the running one. Returns whether there was one to start.
    #[inline]
    pub fn start_thread(&mut self) -> bool {
        let any = self.block.started < self.block.threads.len() && self.failure.is_none();
        if any {
            self.thread = self.block.started;
            self.block.started += 1;
        }
        any
    }

    #[inline]
    pub fn end_thread(&mut self) {
        self.end_references();
        self.spins.progress();
        if self.block.retire(self.thread) {
            self.block.meet_without(self.thread).into_iter().for_each(|met| self.after(met));
        }
    }

    #[inline]
    pub fn arrive(&mut self, wait: Wait, word: u64) {
        self.end_references();
        let lane = self.thread % WARP_SIZE;
        if matches!(wait.group, super::Group::Lanes(mask) if mask & (1 << lane) == 0) {
            let message = format!("divergent warp call: lane {lane} calls {}, whose mask leaves it out", wait.call());
            self.fail(self.thread, wait.at, message);
        } else if let Some(met) = self.block.arrive(self.thread, wait, word) {
            self.after(met);
        }
    }

    fn after(&mut self, met: Met) {
        match (met, &mut self.watch.checker) {
            (Met::Block, Some(checker)) => {
                checker.order.barrier(&mut self.block.order);
                self.end_phase();
            }
            (Met::Block, None) => self.end_phase(),
            (Met::Lanes { warp, lanes }, Some(checker)) => checker.order.warp_sync(&mut self.block.order, warp, lanes),
            (Met::Lanes { .. }, None) => {}
            (Met::Skipped { thread }, _) => {
                let Some(wait) = self.block.threads[thread].wait else { return };
                self.fail(thread, wait.at, divergence::report_skipped(&self.block, thread, wait));
            }
            (Met::AbsentLane { thread, lane, returned }, _) => {
                let Some(wait) = self.block.threads[thread].wait else { return };
                let why = if returned { "it has returned" } else { "the mask leaves it out" };
                let message =
                    format!("divergent shuffle: {} reads lane {lane}, which takes no part: {why}", wait.call());
                self.fail(thread, wait.at, message);
            }
        }
    }

    pub fn fail(&mut self, thread: usize, at: Location, message: String) {
        self.fail_at(thread, at.into(), message);
    }

    /// Stops the launch. A pending access or a read of unwritten memory may be the cause, so its report takes
    /// precedence.
    pub fn fail_at(&mut self, thread: usize, at: FailurePlace, message: String) {
        self.settle();
        self.report_unwritten();
        self.keep_first_failure(thread, at, message);
    }

    pub fn keep_first_failure(&mut self, thread: usize, at: FailurePlace, message: String) {
        let FailurePlace { file, line, column } = at;
        let [block, thread] = [self.block.index, self.thread_positions[thread]].map(Dim3::from_axes);
        self.failure.get_or_insert(Fault { kernel: self.kernel.name, file, line, column, block, thread, message });
    }
}
