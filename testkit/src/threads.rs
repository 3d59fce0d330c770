//! Runs the threads of a block as coroutines, which take turns at barriers, warp calls and atomics.

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use std::ffi::{CStr, c_char, c_void};

const WARP: usize = 32;

/// Room for the most local memory that a thread may have.
const STACK_BYTES: usize = 2 << 20;

/// How many turns a block may take in which its threads only call atomics. Blocks run one after another, so one that
/// waits for a later block would wait for ever.
const SPIN_LIMIT: usize = 10_000_000;

/// Why a thread stopped. Mirrors `shim/threads.h`.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "C++ makes the variants")]
enum Request {
    Barrier,
    Warp,
    Pause,
    Exit,
    Fail,
}

/// Mirrors `shim/threads.h`, which does not know of the last field.
#[repr(C)]
pub struct Thread {
    thread_idx: [u32; 3],
    block_idx: [u32; 3],
    block_dim: [u32; 3],
    grid_dim: [u32; 3],
    lane: u32,
    members: u32,
    value: u64,
    lanes: [u64; WARP],
    dynamic_shared: *mut u8,
    dynamic_shared_bytes: usize,
    problem: *const c_char,
    line: u32,
    suspend: unsafe extern "C" fn(*mut Thread, Request),
    yielder: *const Yielder<(), Request>,
}

unsafe extern "C" fn suspend(thread: *mut Thread, request: Request) {
    // SAFETY: C++ passes the running thread, whose coroutine set the yielder when it started.
    unsafe { (*(*thread).yielder).suspend(request) }
}

pub struct Grid {
    pub run_thread: unsafe extern "C" fn(*mut Thread, *const *mut c_void),
    pub arguments: *const *mut c_void,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: usize,
}

/// Every index of `extent`, with x varying fastest.
fn indices([x, y, z]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..z).flat_map(move |k| (0..y).flat_map(move |j| (0..x).map(move |i| [i, j, k])))
}

impl Grid {
    /// # Safety
    ///
    /// The arguments must be those that the kernel takes.
    pub unsafe fn run(&self) -> Result<(), String> {
        #[derive(Clone)]
        #[repr(align(256))]
        struct Chunk(#[allow(dead_code, reason = "C++ reads it")] [u8; 256]);
        let mut shared = vec![Chunk([0xab; 256]); self.dynamic_shared_bytes.div_ceil(size_of::<Chunk>())];
        let mut stacks = Vec::new();
        for block_idx in indices(self.grid) {
            let describe = |(number, thread_idx)| Thread {
                thread_idx,
                block_idx,
                block_dim: self.block,
                grid_dim: self.grid,
                lane: (number % WARP) as u32,
                members: 0,
                value: 0,
                lanes: [0; WARP],
                dynamic_shared: shared.as_mut_ptr().cast(),
                dynamic_shared_bytes: self.dynamic_shared_bytes,
                problem: std::ptr::null(),
                line: 0,
                suspend,
                yielder: std::ptr::null(),
            };
            let mut threads: Vec<Thread> = indices(self.block).enumerate().map(describe).collect();
            let (first, count) = (threads.as_mut_ptr(), threads.len());
            let coroutines = (0..count).map(|_| None).collect();
            let mut block =
                Block { grid: self, first, stops: vec![Request::Pause; count], coroutines, stacks: &mut stacks };
            block.run().map_err(|problem| format!("{problem}, in block {block_idx:?}"))?;
        }
        Ok(())
    }
}

struct Block<'a> {
    grid: &'a Grid,
    /// The threads, to which C++ holds pointers too.
    first: *mut Thread,
    /// Where each thread waits. One that has paused can go on.
    stops: Vec<Request>,
    /// Those that have started and not ended.
    coroutines: Vec<Option<Coroutine<(), Request, ()>>>,
    stacks: &'a mut Vec<DefaultStack>,
}

impl Block<'_> {
    fn run(&mut self) -> Result<(), String> {
        let mut idle_turns = 0;
        while self.stops.iter().any(|&stop| stop != Request::Exit) {
            for number in 0..self.stops.len() {
                if self.stops[number] == Request::Pause {
                    self.resume(number)?;
                }
            }
            let spins = self.stops.contains(&Request::Pause);
            let released = self.release_warps() || self.release_barrier();
            idle_turns = if released { 0 } else { idle_turns + 1 };
            if idle_turns > if spins { SPIN_LIMIT } else { 0 } {
                return Err("the threads wait for each other for ever".into());
            }
        }
        Ok(())
    }

    fn thread(&mut self, number: usize) -> &mut Thread {
        // SAFETY: there is a thread for each stop, and no coroutine runs while the reference lives.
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
        if stop == Request::Fail {
            let Thread { problem, line, thread_idx, .. } = *self.thread(number);
            // SAFETY: the shim's `fail` stores a string literal before it stops.
            let problem = unsafe { CStr::from_ptr(problem) }.to_string_lossy();
            return Err(format!("{problem} on line {line}, in thread {thread_idx:?}"));
        }
        Ok(())
    }

    fn start(&mut self, number: usize) -> Result<Coroutine<(), Request, ()>, String> {
        let stack = self.stacks.pop().map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
        let stack = stack.map_err(|error| format!("cannot allocate a stack: {error}"))?;
        let (thread, &Grid { run_thread, arguments, .. }) = (self.first.wrapping_add(number), self.grid);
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
            self.stacks.push(coroutine.into_stack());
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
    /// Dropping a suspended coroutine would unwind through C++.
    fn drop(&mut self) {
        (0..self.stops.len()).for_each(|number| self.end(number));
    }
}
