//! Runs blocks on one host thread.
//!
//! A block's turn lasts until each of its threads has ended, waits or spins. Most blocks end in their first turn.
//! Blocks that spin stay resident and take turns, and further blocks join them. A block at a grid barrier takes
//! no turn until all others have come there or have ended.

use super::block::Block;
use super::machine::{self, Machine};
use super::stacks::Stacks;
use super::{Job, LaunchArguments, panics};
use crate::Error;
use corosensei::{Coroutine, CoroutineResult};
use std::collections::VecDeque;
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

/// A coroutine that runs threads one after another, until one of them has to wait. So a kernel that never waits needs
/// only one fiber for each block.
type Fiber = Coroutine<(), (), ()>;

/// A block that has begun and not ended.
#[derive(Default)]
struct Resident {
    block: Block,
    /// The fiber of each thread that waits.
    fibers: Vec<Option<Fiber>>,
}

pub(super) struct Worker<'a> {
    job: &'a Job<'a>,
    arguments: Rc<LaunchArguments>,
    pub machine: Machine,
    stacks: Stacks<'a>,
    resident: VecDeque<Resident>,
    at_grid_barrier: Vec<Resident>,
    /// Blocks that have ended. The next ones reuse their memory, unless a grid barrier must see where they went.
    spare: Vec<Resident>,
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a Job<'a>, profiles: bool) -> Self {
        panics::install_hook();
        let (arguments, stacks) = (Rc::new(LaunchArguments(job.arguments.to_vec())), Stacks::new(job));
        Self {
            job,
            arguments,
            machine: Machine::new(job, profiles),
            stacks,
            resident: VecDeque::new(),
            at_grid_barrier: Vec::new(),
            spare: Vec::new(),
        }
    }

    pub fn run(&mut self, mut blocks: impl Iterator<Item = u64>) -> Result<(), Error> {
        let syncs_grid = self.job.uses.grid_syncs;
        loop {
            let joining = if syncs_grid || self.stacks.has_room_for_a_block() { blocks.next() } else { None };
            if joining.is_none() && self.resident.is_empty() {
                if self.at_grid_barrier.is_empty() {
                    return Ok(());
                }
                self.end_grid_barrier()?;
            }
            let waiting = self.resident.len();
            if joining.is_some() {
                let resident = self.spare.pop_if(|_| !syncs_grid).unwrap_or_default();
                self.take_turn(resident, joining)?;
            }
            for _ in 0..waiting {
                let Some(resident) = self.resident.pop_front() else { break };
                self.take_turn(resident, None)?;
            }
        }
    }

    fn end_grid_barrier(&mut self) -> Result<(), Error> {
        self.at_grid_barrier.sort_by_key(|resident| resident.block.number);
        let mut waiting = Vec::from_iter(self.at_grid_barrier.iter_mut().map(|resident| &mut resident.block));
        self.machine.end_grid_barrier(&mut waiting, self.spare.iter().map(|ended| &ended.block));
        self.resident.extend(self.at_grid_barrier.drain(..));
        self.machine.failure.take().map_or(Ok(()), |fault| Err(fault.into()))
    }

    fn take_turn(&mut self, mut resident: Resident, begins_as: Option<u64>) -> Result<(), Error> {
        mem::swap(&mut self.machine.block, &mut resident.block);
        if let Some(number) = begins_as {
            self.machine.begin_block(number);
            resident.fibers.resize_with(self.machine.block.threads.len(), || None);
        }
        self.machine.begin_turn();
        let ran = panic::catch_unwind(AssertUnwindSafe(|| self.run_threads(&mut resident.fibers)));
        let within_limits = ran.unwrap_or_else(|payload| {
            self.machine.fail_by_panic(&*payload);
            Ok(())
        });
        self.stacks.depth = self.machine.stack_depth;
        self.machine.end_turn();
        mem::swap(&mut self.machine.block, &mut resident.block);
        if resident.block.live == 0 {
            self.spare.push(resident)
        } else if resident.block.at_grid_barrier.is_some() {
            self.at_grid_barrier.push(resident)
        } else {
            self.resident.push_back(resident)
        }
        within_limits?;
        self.machine.failure.take().map_or(Ok(()), |fault| Err(fault.into()))
    }

    fn run_threads(&mut self, fibers: &mut [Option<Fiber>]) -> Result<(), Error> {
        while self.machine.failure.is_none() {
            let fiber = if self.machine.start_thread() {
                Some(self.new_fiber()?)
            } else {
                let Some(thread) = self.machine.block.ready.pop_front() else { break };
                self.machine.thread = thread;
                fibers[thread].take()
            };
            let Some(mut fiber) = fiber else { break };
            match self.machine.while_current(|| fiber.resume(())) {
                CoroutineResult::Yield(()) => fibers[self.machine.thread] = Some(fiber),
                CoroutineResult::Return(()) => self.stacks.give_back(fiber.into_stack()),
            }
        }
        Ok(())
    }

    fn new_fiber(&mut self) -> Result<Fiber, Error> {
        self.stacks.depth = self.machine.stack_depth;
        let (stack, body, arguments) = (self.stacks.take()?, self.job.body, self.arguments.clone());
        Ok(Fiber::with_stack(stack, move |yielder, ()| {
            machine::with(|machine| machine.yielder = yielder);
            let next = |machine: &mut Machine| {
                machine.end_thread();
                machine.start_thread()
            };
            body(&arguments);
            while machine::with(next) == Some(true) {
                body(&arguments);
            }
        }))
    }
}

impl Drop for Worker<'_> {
    /// Ends the threads that a failure left waiting.
    fn drop(&mut self) {
        let unfinished = self.resident.iter_mut().chain(&mut self.at_grid_barrier);
        for mut fiber in unfinished.flat_map(|resident| resident.fibers.drain(..)).flatten() {
            if self.job.panics_abort {
                // SAFETY: device code holds nothing that must be dropped; its local arrays just leak.
                unsafe { fiber.force_reset() };
            } else {
                fiber.force_unwind();
            }
            self.stacks.give_back(fiber.into_stack());
        }
    }
}
