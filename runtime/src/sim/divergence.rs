//! The reports on threads that do not come to the same barrier or warp call.

use super::block::{Block, Group, Thread, Wait};
use std::fmt::Write;

/// How many places, and how many runs of threads at each, a report lists.
const LISTED: usize = 6;

impl Wait {
    /// The call as the user wrote it.
    pub fn call(&self) -> String {
        match self.group {
            Group::Grid => format!("`grid::{}`", self.name),
            Group::Block => format!("`block::{}`", self.name),
            Group::Lanes(u32::MAX) => format!("`warp::{}`", self.name),
            Group::Lanes(mask) => format!("`warp::masked({mask:#010x}).{}`", self.name),
        }
    }
}

/// The report on threads that wait at different places, with the threads at each.
pub(super) fn report(block: &Block) -> String {
    let mut places: Vec<(&Thread, Wait, Vec<usize>)> = Vec::new();
    for (number, thread) in block.threads.iter().enumerate() {
        match (places.iter_mut().find(|(first, ..)| first.waits_with(thread)), thread.wait) {
            (Some((.., numbers)), _) => numbers.push(number),
            (None, Some(wait)) => places.push((thread, wait, vec![number])),
            (None, None) => {}
        }
    }
    let mut report = String::from("divergent threads wait for each other at different places:");
    for (thread, wait, numbers) in places.iter().take(LISTED) {
        report += &place(numbers, thread, wait);
    }
    if places.len() > LISTED {
        _ = write!(report, "\n  and others at {} more places", places.len() - LISTED);
    }
    report + "\nhelp: all threads that take part and have not returned must reach the same call, through the same calls"
}

/// The report on a skipped call, with the threads that wait as `waiting` does and those that skipped the call.
pub(super) fn report_skipped(block: &Block, waiting: usize, wait: Wait) -> String {
    let thread = &block.threads[waiting];
    let with_it: Vec<_> = (0..block.threads.len()).filter(|&other| block.threads[other].waits_with(thread)).collect();
    let skippers: Vec<_> = block.skippers(waiting).collect();
    let mut report = format!("divergent threads: some skip a call and go on:{}", place(&with_it, thread, &wait));
    _ = write!(report, "\n  {} past it", list(&skippers));
    if let Some(at) = skippers.first().and_then(|&first| block.threads[first].trail.last_write) {
        _ = write!(report, ", with a write at {at}");
    }
    report += "\nhelp: all threads that have not returned must make the call, so move it out of the condition";
    if matches!(wait.group, Group::Lanes(_)) {
        report += ", or name the lanes with `warp::masked`";
    }
    report
}

/// The line for the threads `numbers`, which wait as `thread` does.
fn place(numbers: &[usize], thread: &Thread, wait: &Wait) -> String {
    place_of(&list(numbers), thread, wait)
}

/// The line for the threads or blocks `who`, which wait as `thread` does.
pub(super) fn place_of(who: &str, thread: &Thread, wait: &Wait) -> String {
    let mut line = format!("\n  {who} at {} at {}", wait.call(), wait.at);
    thread.calls.iter().rev().for_each(|call| _ = write!(line, ", called from {call}"));
    line
}

/// Lists thread numbers in runs, as in "threads 0-15, 32".
fn list(numbers: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<String> = numbers.chunk_by(|a, b| a + 1 == *b).map(run).collect();
    match numbers.len() {
        1 => format!("thread {}", runs[0]),
        count if runs.len() > LISTED => format!("threads {}, ... ({count} in all)", runs[..LISTED].join(", ")),
        _ => format!("threads {}", runs.join(", ")),
    }
}
