//! Stacks for simulated threads. A new one costs system calls and page faults, so launches hand them on.

use crate::ir::{Kernel, Space};
use corosensei::stack::DefaultStack;
use std::io;
use std::sync::{Mutex, PoisonError};

/// Only the pages that a thread touches take memory.
const USUAL_SIZE: usize = 512 << 10;
/// How many copies of an array a debug build may keep on the stack.
const COPIES: usize = 16;
const MOST_POOLED: usize = 4096;

static POOL: Mutex<Vec<DefaultStack>> = Mutex::new(Vec::new());

pub(super) struct Stacks {
    size: usize,
    free: Vec<DefaultStack>,
    pub in_use: usize,
}

impl Stacks {
    pub fn for_kernel(kernel: &Kernel) -> Self {
        let on_stack = kernel.variables.iter().filter(|variable| variable.space != Space::Shared);
        let data = on_stack.fold(0, |total: usize, variable| total.saturating_add(variable.ty.size()));
        let size = (data.min(16 << 20) * COPIES + USUAL_SIZE / 2).next_multiple_of(USUAL_SIZE);
        Self { size, free: Vec::new(), in_use: 0 }
    }

    pub fn take(&mut self) -> io::Result<DefaultStack> {
        self.in_use += 1;
        let pooled = || POOL.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let stack = self.free.pop().or_else(|| if self.size == USUAL_SIZE { pooled() } else { None });
        stack.map_or_else(|| DefaultStack::new(self.size), Ok)
    }

    pub fn give_back(&mut self, stack: DefaultStack) {
        self.in_use -= 1;
        self.free.push(stack);
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        if self.size == USUAL_SIZE {
            let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
            self.free.truncate(MOST_POOLED - pool.len());
            pool.append(&mut self.free);
        }
    }
}
