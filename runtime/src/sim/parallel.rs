//! Runs blocks on all cores. Each worker writes to copies of the buffers, so that even a racy kernel makes no two host
//! threads touch the same memory. Afterwards every scalar that a worker changed is copied back.

use super::region::{RegionKind, WatchedRegion};
use super::worker::Worker;
use super::{HeapBytes, Job, stacks};
use crate::Error;
use crate::compile::ir::Passed;
use std::alloc::Layout;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{ptr, slice, thread};

/// The most bytes that all workers' copies of the buffers may take together.
const MOST_COPIED: usize = 2 << 30;

/// Carries raw pointers between host threads.
struct AssertSend<T>(T);

// SAFETY: a job's memory is only read while workers run, and a worker is done with the copies that it returns.
unsafe impl<T> Send for AssertSend<T> {}

/// How many host threads should run `job`.
pub(super) fn worker_count(job: &Job) -> usize {
    // The checkers need all accesses in one order. Blocks that use global atomics or a grid barrier must see each
    // other's writes, which they would not in separate copies of the buffers. A cast goes by the address, which a copy
    // would change.
    let blocks_talk = job.uses.global_atomics || job.uses.grid_syncs;
    if job.options.checkers || job.block_count() < 2 || blocks_talk || job.uses.narrowest_cast.is_some() {
        return 1;
    }
    let size = |input: &Passed| match *input {
        Passed::Slice { len, element_size, writable: true, .. } => len * element_size,
        _ => 0,
    };
    let affordable = MOST_COPIED / job.arguments.iter().map(size).sum::<usize>().max(1);
    let cores = job.options.cores.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from);
    cores.min(affordable).min(stacks::blocks_that_fit(job)).min(job.block_count() as usize).max(1)
}

/// # Safety
///
/// As for [`run`](super::run).
pub(super) unsafe fn run(job: &Job, workers: usize) -> Result<(), Error> {
    let next = AtomicU64::new(0);
    let results: Vec<_> = thread::scope(|scope| {
        let spawn = |_| {
            let (job, next) = (AssertSend(job), &next);
            // SAFETY: passed on from the caller.
            let work = move || AssertSend(unsafe { work({ job }.0, next) });
            thread::Builder::new().spawn_scoped(scope, work).ok()
        };
        let others: Vec<_> = (1..workers).filter_map(spawn).collect();
        // SAFETY: passed on from the caller.
        let own = unsafe { work(job, &next) };
        let joined =
            others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).0);
        joined.chain([own]).collect()
    });
    for (position, (_, region)) in writable(job).enumerate() {
        let copies: Vec<_> = results.iter().map(|(copies, _)| copies[position].start()).collect();
        // SAFETY: each of `copies` is a copy of this region, and no worker runs any more.
        unsafe { merge(&region, &copies) };
    }
    // Blocks are handed out in order, so the first that fails is the one that a single core would report.
    let failures = results.into_iter().filter_map(|(_, result)| result.err());
    let block = |error: &Error| if let Error::Fault(fault) = error { Some(fault.block) } else { None };
    failures.min_by_key(|error| block(error).map(|block| [block.z, block.y, block.x])).map_or(Ok(()), Err)
}

fn writable<'a>(job: &'a Job) -> impl Iterator<Item = (usize, WatchedRegion)> + 'a {
    WatchedRegion::of_arguments(job).filter(|(_, region)| region.kind == RegionKind::Global)
}

/// # Safety
///
/// As for [`run`](super::run).
unsafe fn work(job: &Job, next: &AtomicU64) -> (Vec<HeapBytes>, Result<(), Error>) {
    let (mut arguments, mut copies) = (job.arguments.to_vec(), Vec::new());
    for (argument, region) in writable(job) {
        let Passed::Slice { data, .. } = &mut arguments[argument] else { continue };
        let layout = Layout::from_size_align(region.bytes, region.element_align).expect("a buffer has a valid layout");
        // SAFETY: the region is this slice, which nobody writes meanwhile.
        let copy = unsafe { HeapBytes::copy_of(*data, layout, 1) };
        *data = copy.start();
        copies.push(copy);
    }
    let count = job.block_count();
    let blocks = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&block| block < count);
    let result = Worker::new(&Job { arguments: &arguments, ..*job }, false).run(blocks);
    if result.is_err() {
        next.store(count, Relaxed);
    }
    (copies, result)
}

/// Writes each scalar that a copy has changed back to the region. It goes scalar by scalar, since padding may not be
/// compared, and a mix of two enums' bytes may be no variant.
///
/// # Safety
///
/// The region must be writable, and each copy as large.
unsafe fn merge(region: &WatchedRegion, copies: &[*mut u8]) {
    let original = ptr::with_exposed_provenance_mut::<u8>(region.start);
    for cell in region.cells(region.start, region.bytes) {
        let bytes = region.bytes_of(cell);
        // SAFETY: the bytes are those of a scalar, in the region and in each copy.
        unsafe {
            let scalar = |start: *mut u8| slice::from_raw_parts(start.add(bytes.start), bytes.len());
            let differs = |copy: &&*mut u8| scalar(**copy).iter().ne(scalar(original));
            if let Some(copy) = copies.iter().find(differs) {
                ptr::copy_nonoverlapping(copy.add(bytes.start), original.add(bytes.start), bytes.len());
            }
        }
    }
}
