//! Runs threads of a variant beside those of the kernel as written, and tells where they differ.

use super::builder::TestLaunch;
use super::interpreter::{Ending, Interpreter, ThreadPosition, Trace, Written};
use crate::compile::ir::{Kernel, Stmt, verify, walk};
use std::collections::{BTreeSet, HashSet};

pub const FUEL: usize = 400;

/// Describes the first way in which `variant` is flawed, or differs from `kernel` in one of the user's `threads`.
pub fn difference(
    kernel: &Kernel,
    variant: &Kernel,
    launch: &TestLaunch,
    threads: &[ThreadPosition],
) -> Option<String> {
    if let Err(flaw) = verify(variant) {
        return Some(flaw.message);
    }
    let found = match variant.lanes {
        1 => difference_in_threads(kernel, variant, launch, threads),
        _ => difference_in_merged_threads(kernel, variant, launch, threads),
    };
    found.map(|found| format!("{found}, in {launch:?}"))
}

/// Whether the kernel calls a native whose name starts with `prefix`.
pub fn calls(kernel: &Kernel, prefix: &str) -> bool {
    walk::holds_any(&kernel.body, |stmt| matches!(stmt, Stmt::Native { native, .. } if native.name.starts_with(prefix)))
}

/// Each thread must make the same stores in the same order. Wide stores need only leave the same memory, but may not
/// make two threads write one byte unless the kernel has such a race itself.
fn difference_in_threads(
    kernel: &Kernel,
    variant: &Kernel,
    launch: &TestLaunch,
    threads: &[ThreadPosition],
) -> Option<String> {
    let stores_wide = calls(variant, "store");
    let (mut written_by_kernel, mut written_by_variant, mut all_end) = (Vec::new(), Vec::new(), true);
    for thread in threads {
        let mut reference = Interpreter::new(kernel, launch, *thread, false);
        let mut interpreter = Interpreter::new(variant, launch, *thread, true);
        let expected = reference.run(FUEL);
        let found = run_variant(&mut interpreter, &expected.end);
        let agrees = match expected.end {
            Ending::TooLong => {
                (stores_wide || found.effects.starts_with(&expected.effects))
                    && !matches!(found.end, Ending::Undefined(_))
            }
            Ending::Undefined(_) => false,
            _ if stores_wide => found.end == expected.end && changes(&interpreter) == changes(&reference),
            _ => found == expected,
        };
        if !agrees {
            return Some(format!("{thread:?} gives {found:?} and not {expected:?}"));
        }
        all_end &= expected.end != Ending::TooLong;
        written_by_kernel.push(reference.written);
        written_by_variant.push(interpreter.written);
    }
    let adds_a_race = stores_wide && all_end && overlap(&written_by_variant) && !overlap(&written_by_kernel);
    adds_a_race.then(|| "two threads write one byte".into())
}

fn run_variant(interpreter: &mut Interpreter, expected: &Ending) -> Trace {
    let mut found = interpreter.run(8 * FUEL);
    if found.end == Ending::TooLong {
        // A faulted thread may run a "short" loop to its end, which can take more fuel than the test gives.
        let is_replay_due = interpreter.is_flagged() && matches!(expected, Ending::Fault(..));
        found.end =
            if is_replay_due { expected.clone() } else { interpreter.pending.take().unwrap_or(Ending::TooLong) };
    }
    found
}

/// The bytes that a thread has left with another value, but for padding.
fn changes(thread: &Interpreter) -> Written {
    let mut changes = thread.written.clone();
    changes.retain(|(slice, offset), byte| {
        *byte != thread.first_byte(*slice, *offset) && !thread.is_padding(*slice, *offset)
    });
    changes
}

fn overlap(threads: &[Written]) -> bool {
    let mut seen = HashSet::new();
    threads.iter().flat_map(Written::keys).any(|byte| !seen.insert(byte))
}

/// Each real thread must write just what its neighbouring user's threads write. The last real thread of each row is run
/// too, since it may stand for no thread at all.
fn difference_in_merged_threads(
    kernel: &Kernel,
    variant: &Kernel,
    launch: &TestLaunch,
    threads: &[ThreadPosition],
) -> Option<String> {
    let (width, lanes) = (u64::from(kernel.block[0]), u64::from(variant.lanes));
    let columns = u64::from(launch.grid[0]) * width;
    let last_real_column = u64::from(launch.grid[0]).div_ceil(lanes) * width - 1;
    let real_threads = threads.iter().flat_map(|ThreadPosition { block, thread }| {
        let column = u64::from(block[0]) * width + u64::from(thread[0]);
        [column / lanes, last_real_column].map(|real_column| (real_column, [block[1], thread[1]]))
    });
    BTreeSet::from_iter(real_threads).into_iter().find_map(|(real_column, row)| {
        let mut expected = Written::new();
        for column in real_column * lanes..columns.min((real_column + 1) * lanes) {
            let mut reference = Interpreter::new(kernel, launch, thread_at(kernel, column, row), false);
            reference.written = std::mem::take(&mut expected);
            let end = reference.run(FUEL).end;
            if end != Ending::Done {
                return Some(format!("column {column} is merged, but ends with {end:?}"));
            }
            expected = reference.written;
        }
        let thread = thread_at(kernel, real_column, row);
        let mut interpreter = Interpreter::new(variant, launch, thread, true);
        let (end, found) = (interpreter.run(32 * FUEL).end, interpreter.written);
        (end != Ending::Done || found != expected)
            .then(|| format!("the real {thread:?} ends with {end:?}, and writes {found:?} and not {expected:?}"))
    })
}

/// The thread in this column of the whole grid, with these indices of its block and of itself along y.
pub fn thread_at(kernel: &Kernel, column: u64, [block_y, thread_y]: [u32; 2]) -> ThreadPosition {
    let width = u64::from(kernel.block[0]);
    ThreadPosition { block: [(column / width) as u32, block_y, 0], thread: [(column % width) as u32, thread_y, 0] }
}
