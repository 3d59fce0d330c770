//! One thread, and the functions through which its C++ calls back.

use crate::memory::Memory;
use crate::stack::Locals;
use corosensei::Yielder;
use std::ffi::{CStr, c_char};

pub const WARP: usize = 32;

/// Why a thread stopped. Mirrors `shim/threads.h`.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "C++ makes the variants")]
pub enum Request {
    Barrier,
    Warp,
    Pause,
    Exit,
    /// The thread waits for other blocks.
    Poll,
}

/// Where a thread is in its launch.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Position {
    pub thread_idx: [u32; 3],
    pub block_idx: [u32; 3],
    pub block_dim: [u32; 3],
    pub grid_dim: [u32; 3],
    pub lane: u32,
}

/// One thread. Mirrors `shim/threads.h`, which does not know of the fields after `is_shared`.
#[repr(C)]
pub struct Thread {
    pub position: Position,
    pub members: u32,
    pub value: u64,
    pub lanes: [u64; WARP],
    dynamic_shared: *mut u8,
    suspend: unsafe extern "C" fn(*mut Thread, Request),
    fail: unsafe extern "C" fn(*mut Thread, *const c_char, u32),
    check: unsafe extern "C" fn(*mut Thread, usize, usize, bool),
    new_frame: extern "C" fn(&mut Thread, usize) -> usize,
    share: unsafe extern "C" fn(&mut Thread, *mut u8, usize),
    is_shared: extern "C" fn(&mut Thread, usize) -> bool,
    memory: *mut Memory,
    /// `yielder` and `locals` are set only while the thread has a coroutine.
    pub yielder: *const Yielder<(), Request>,
    pub locals: Option<Locals>,
    /// Why the launch fails.
    pub problem: Option<String>,
}

impl Thread {
    /// # Safety
    ///
    /// `memory` must outlive the thread, and only the running thread may use it.
    pub unsafe fn new(position: Position, dynamic_shared: *mut u8, memory: *mut Memory) -> Self {
        Self {
            position,
            members: 0,
            value: 0,
            lanes: [0; WARP],
            dynamic_shared,
            suspend,
            fail,
            check,
            new_frame: Self::new_frame,
            share: Self::share,
            is_shared: Self::is_shared,
            memory,
            yielder: std::ptr::null(),
            locals: None,
            problem: None,
        }
    }

    fn memory(&mut self) -> &mut Memory {
        // SAFETY: the promise made to `new`.
        unsafe { &mut *self.memory }
    }

    fn locals(&mut self) -> &mut Locals {
        self.locals.as_mut().expect("a running thread has a stack")
    }

    fn problem_with(&mut self, start: usize, bytes: usize, writes: bool) -> Option<&'static str> {
        let (end, own_start) = (start.saturating_add(bytes), (&raw const *self).addr());
        match self.locals() {
            // The shim's built-ins read this `Thread` itself.
            _ if bytes == 0 || (!writes && own_start <= start && end <= own_start + size_of::<Self>()) => None,
            locals if locals.holds(start, end) => locals.problem(start, end),
            _ => self.memory().problem(start, end, writes),
        }
    }

    extern "C" fn new_frame(&mut self, bytes: usize) -> usize {
        self.locals().new_frame(bytes)
    }

    /// # Safety
    ///
    /// The bytes must be writable.
    unsafe extern "C" fn share(&mut self, start: *mut u8, bytes: usize) {
        // SAFETY: the caller's promise.
        unsafe { self.memory().share(start, bytes) }
    }

    extern "C" fn is_shared(&mut self, address: usize) -> bool {
        self.memory().is_shared(address)
    }
}

// The scheduler uses a thread while it is stopped, so the functions that may stop it take a pointer.

unsafe extern "C" fn suspend(thread: *mut Thread, request: Request) {
    // SAFETY: C++ passes the running thread, whose coroutine set the yielder when it started.
    unsafe {
        (*thread).locals().note_depth();
        (*(*thread).yielder).suspend(request);
    }
}

unsafe extern "C" fn fail(thread: *mut Thread, problem: *const c_char, line: u32) {
    // SAFETY: C++ passes the running thread and a string literal.
    unsafe {
        (*thread).problem = Some(format!("{} on line {line}", CStr::from_ptr(problem).to_string_lossy()));
        suspend(thread, Request::Exit);
    }
}

unsafe extern "C" fn check(thread: *mut Thread, start: usize, bytes: usize, writes: bool) {
    // SAFETY: C++ passes the running thread.
    unsafe {
        if let Some(problem) = (*thread).problem_with(start, bytes, writes) {
            let verb = if writes { "writes" } else { "reads" };
            (*thread).problem = Some(format!("a stray access of {bytes} bytes {verb} {problem}"));
            suspend(thread, Request::Exit);
        }
    }
}
