//! Runs the threads of a block as coroutines, which take turns at barriers, warp calls and atomics. Blocks run one
//! after another, each until it ends or polls a grid barrier.

use crate::compile::symbol;
use crate::memory::{Image, Memory, SavedShared};
use crate::shadow::Shadow;
use crate::stack::{Locals, STACK_BYTES};
use crate::thread::{Position, Request, Thread, WARP};
use crate::translate::RUN_THREAD;
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};
use libloading::Library;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::ops::Range;

/// How many turns a block may take in which its threads only call atomics. Blocks run one after another, so one that
/// waits for a later block would wait for ever.
const SPIN_LIMIT: usize = 10_000_000;

type RunThread = unsafe extern "C" fn(*mut Thread, *const *mut c_void);

pub struct Grid<'a> {
    pub library: &'a Library,
    pub arguments: *const *mut c_void,
    /// The addresses of the global memory that the kernel may read, each with whether it may also write there.
    pub memory: &'a [(Range<usize>, bool)],
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: usize,
}

/// Every index of `extent`, with x varying fastest.
fn indices([x, y, z]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..z).flat_map(move |k| (0..y).flat_map(move |j| (0..x).map(move |i| [i, j, k])))
}

impl Grid<'_> {
    /// # Safety
    ///
    /// The library must come from [`compile`](crate::compile::compile), and the arguments must be those of its kernel.
    pub unsafe fn run(&self) -> Result<(), String> {
        #[derive(Clone)]
        #[repr(align(256))]
        struct Chunk(#[allow(dead_code, reason = "C++ reads it")] [u8; 256]);
        let mut chunks = vec![Chunk([0; 256]); self.dynamic_shared_bytes.div_ceil(size_of::<Chunk>())];
        let (dynamic_shared, stacks) = (chunks.as_mut_ptr().cast(), RefCell::default());
        // SAFETY: the shim defines both with these types.
        let (run_thread, image) =
            unsafe { (symbol(self.library, RUN_THREAD)?, &*symbol::<*const Image>(self.library, "shim_image")?) };
        let mut polling = VecDeque::new();
        for block_idx in indices(self.grid) {
            // SAFETY: the library is loaded.
            let mut memories = vec![unsafe { Memory::new(image, self.memory) }];
            // SAFETY: `chunks` holds at least `dynamic_shared_bytes` bytes.
            unsafe { memories[0].share(dynamic_shared, self.dynamic_shared_bytes) };
            let memory = memories.as_mut_ptr();
            let describe = |(number, thread_idx)| {
                let lane = (number % WARP) as u32;
                let position = Position { thread_idx, block_idx, block_dim: self.block, grid_dim: self.grid, lane };
                // SAFETY: the memory outlives the threads, of which one runs at a time.
                unsafe { Thread::new(position, dynamic_shared, memory) }
            };
            let mut threads: Vec<Thread> = indices(self.block).enumerate().map(describe).collect();
            let mut block = Block {
                run_thread,
                arguments: self.arguments,
                first: threads.as_mut_ptr(),
                stops: vec![Request::Pause; threads.len()],
                coroutines: threads.iter().map(|_| None).collect(),
                stacks: &stacks,
                index: block_idx,
                saved: SavedShared::default(),
                _threads: threads,
                memory: memories,
            };
            block.take_turn()?;
            polling.extend((!block.has_ended()).then_some(block));
        }
        let mut idle_turns = 0;
        while let Some(mut block) = polling.pop_front() {
            idle_turns = if block.take_turn()? { 0 } else { idle_turns + 1 };
            if idle_turns > polling.len() + 1 {
                return Err("the blocks wait for each other for ever".into());
            }
            polling.extend((!block.has_ended()).then_some(block));
        }
        Ok(())
    }
}

struct Block<'a> {
    run_thread: RunThread,
    arguments: *const *mut c_void,
    /// The first of the block's threads. It is a raw pointer, since C++ holds pointers to the threads too.
    first: *mut Thread,
    /// Why each thread last stopped. A thread that has only paused can go on.
    stops: Vec<Request>,
    /// The coroutine of each thread that has started and not ended.
    coroutines: Vec<Option<Coroutine<(), Request, ()>>>,
    stacks: &'a RefCell<Vec<DefaultStack>>,
    index: [u32; 3],
    saved: SavedShared,
    /// What `first` points to, and the one `Memory` that the threads point to. Moving a `Vec` keeps such pointers valid.
    _threads: Vec<Thread>,
    memory: Vec<Memory>,
}

impl Block<'_> {
    fn has_ended(&self) -> bool {
        self.stops.iter().all(|&stop| stop == Request::Exit)
    }

    /// Runs the block until it ends or can only poll. Returns whether it did more than poll.
    fn take_turn(&mut self) -> Result<bool, String> {
        // SAFETY: the block has not ended, and threads run only within a turn.
        unsafe { self.saved.restore() };
        self.stops.iter_mut().filter(|stop| **stop == Request::Poll).for_each(|stop| *stop = Request::Pause);
        let got_further = self.run().map_err(|problem| format!("{problem}, in block {:?}", self.index))?;
        if !self.has_ended() {
            self.saved = self.memory[0].save_shared();
        }
        Ok(got_further)
    }

    fn run(&mut self) -> Result<bool, String> {
        let (mut idle_turns, mut got_further) = (0, false);
        while !self.has_ended() {
            for number in 0..self.stops.len() {
                if self.stops[number] == Request::Pause {
                    self.resume(number)?;
                }
            }
            let spins = self.stops.contains(&Request::Pause);
            let released = self.release_warps() || self.release_barrier();
            if !released && !spins && self.stops.contains(&Request::Poll) {
                return Ok(got_further);
            }
            got_further = true;
            idle_turns = if released { 0 } else { idle_turns + 1 };
            if idle_turns > if spins { SPIN_LIMIT } else { 0 } {
                return Err("the threads wait for each other for ever".into());
            }
        }
        Ok(true)
    }

    fn thread(&mut self, number: usize) -> &mut Thread {
        // SAFETY: there are as many threads as `stops`, and no coroutine runs while the reference lives.
        unsafe { &mut *self.first.add(number) }
    }

    fn resume(&mut self, number: usize) -> Result<(), String> {
        let mut coroutine = match self.coroutines[number].take() {
            Some(started) => started,
            None => self.start(number)?,
        };
        let stop = if let CoroutineResult::Yield(request) = coroutine.resume(()) { request } else { Request::Exit };
        self.stops[number] = stop;
        self.coroutines[number] = Some(coroutine);
        if stop == Request::Exit {
            self.end(number);
        }
        let thread = self.thread(number);
        thread
            .problem
            .take()
            .map_or(Ok(()), |problem| Err(format!("{problem}, in thread {:?}", thread.position.thread_idx)))
    }

    fn start(&mut self, number: usize) -> Result<Coroutine<(), Request, ()>, String> {
        let stack = self.stacks.borrow_mut().pop().map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
        let stack = stack.map_err(|error| format!("cannot allocate a stack: {error}"))?;
        // SAFETY: `end` drops the locals before it gives the stack to another thread.
        self.thread(number).locals = Some(unsafe { Locals::new(&stack, Shadow::new()?) });
        let (thread, run_thread, arguments) = (self.first.wrapping_add(number), self.run_thread, self.arguments);
        // SAFETY: the thread outlives the block's coroutines, and the caller of `Grid::run` vouches for the arguments.
        Ok(Coroutine::with_stack(stack, move |yielder, ()| unsafe {
            (*thread).yielder = yielder;
            run_thread(thread, arguments);
        }))
    }

    fn end(&mut self, number: usize) {
        if let Some(mut coroutine) = self.coroutines[number].take() {
            // SAFETY: nothing on the stack has a destructor.
            unsafe { coroutine.force_reset() };
            self.thread(number).locals = None;
            self.stacks.borrow_mut().push(coroutine.into_stack());
        }
    }

    /// Lets each group of lanes go on whose live members all wait with the same mask.
    fn release_warps(&mut self) -> bool {
        let mut released = false;
        for number in 0..self.stops.len() {
            if self.stops[number] != Request::Warp {
                continue;
            }
            let (mask, start) = (self.thread(number).members, number / WARP * WARP);
            let is_member = |&other: &usize| mask >> (other - start) & 1 == 1 && self.stops[other] != Request::Exit;
            let members: Vec<usize> = (start..self.stops.len().min(start + WARP)).filter(is_member).collect();
            let all_wait =
                members.iter().all(|&other| self.stops[other] == Request::Warp && self.thread(other).members == mask);
            if !all_wait || !members.contains(&number) {
                continue;
            }
            let (mut lanes, mut present) = ([0; WARP], 0);
            for &member in &members {
                lanes[member - start] = self.thread(member).value;
                present |= 1 << (member - start);
            }
            for &member in &members {
                let thread = self.thread(member);
                (thread.lanes, thread.members) = (lanes, present);
                self.stops[member] = Request::Pause;
            }
            released = true;
        }
        released
    }

    /// Lets the block go on if all its live threads wait at a barrier.
    fn release_barrier(&mut self) -> bool {
        if self.stops.iter().any(|stop| !matches!(stop, Request::Barrier | Request::Exit)) {
            return false;
        }
        let waiting: Vec<usize> =
            (0..self.stops.len()).filter(|&number| self.stops[number] == Request::Barrier).collect();
        let sum = waiting.iter().map(|&number| self.thread(number).value).sum();
        for number in waiting {
            self.thread(number).value = sum;
            self.stops[number] = Request::Pause;
        }
        true
    }
}

impl Drop for Block<'_> {
    /// Ends the threads that are left. Just dropping a suspended coroutine would unwind through C++.
    fn drop(&mut self) {
        (0..self.stops.len()).for_each(|number| self.end(number));
    }
}
