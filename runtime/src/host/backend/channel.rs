//! Turns what the generated C left in its channel into a fault and printed text.

use crate::compile::ir::{FAULT_WORDS, FaultRecord, Kernel};
use crate::{Dim3, Fault};

/// The size of the print buffer, in words. A `println!` takes one word, and one more for each scalar that it shows.
pub(in crate::host) const PRINT_CAPACITY: usize = 1 << 17;

/// The fault that `record` describes, or `None` if `kernel` cannot have written the record.
pub(in crate::host) fn fault(record: &FaultRecord, kernel: &Kernel) -> Option<Fault> {
    let site = kernel.sites.get((record.site as usize).checked_sub(1)?)?;
    Some(Fault {
        kernel: kernel.name,
        file: site.at.file.into(),
        line: site.at.line,
        column: site.at.column,
        block: Dim3::from_axes(record.block),
        thread: Dim3::from_axes(record.thread),
        message: site.message.render(&record.words[..site.words.min(FAULT_WORDS)]),
    })
}

/// Prints the entries in the print buffer `words`, and warns if the kernels' request for `used` words did not fit.
/// `kernel_of` gives the kernel of a variant's tag.
pub(in crate::host) fn print<'k>(words: &[u64], used: u64, kernel_of: impl Fn(u32) -> Option<&'k Kernel>) {
    let (mut text, mut rest) = (String::new(), words);
    let entry = |head: u64| kernel_of((head >> 32) as u32)?.sites.get((head as u32 as usize).checked_sub(1)?);
    while let Some(site) = rest.first().and_then(|&head| entry(head))
        && let Some((values, next)) = rest[1..].split_at_checked(site.words)
    {
        text += &site.message.render(values);
        rest = next;
    }
    // A test harness captures `print!`, but not a write to `stdout()`.
    print!("{text}");
    let kept = words.len() - rest.len();
    if used > kept as u64 {
        crate::error::warn(format_args!(
            "output of println! was dropped: kernels printed {used} words between two waits, and {kept} fit the buffer"
        ));
    }
}
