//! The map of a block's shared memory in a [`Report`](crate::Report).

use super::plan::Plan;
use crate::compile::ir::{SharedStart, VarId};
use std::fmt;

/// How many columns stand for the peak.
const WIDTH: usize = 24;

/// A shared array, and where it lies in a block's shared memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlacedArray {
    /// The array's name. That of a collective's own array ends in `_scratch`.
    pub name: String,
    /// The source file of the declaration, as `file!()` gives it.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// Where the array starts, in bytes.
    pub offset: usize,
    /// The array's size.
    pub bytes: usize,
    /// The positions in [`Report::shared_arrays`](crate::Report::shared_arrays) of the arrays that have some of the
    /// same bytes.
    pub shares_with: Vec<usize>,
}

/// The arrays of `plan`, the lowest first. The assembler got only the `__shared__` variables that are `in_use`, and put
/// the dynamic region at `region_start`.
pub(super) fn of(plan: &Plan, in_use: &[VarId], region_start: usize) -> Vec<PlacedArray> {
    let (kernel, mut static_end, mut arrays) = (&plan.instance.kernel, 0usize, Vec::new());
    for (position, array) in kernel.shared.iter().enumerate() {
        let bytes = plan.shared.bytes[position] as usize;
        let offset = match array.start {
            SharedStart::Static if !in_use.contains(&array.var) => continue,
            SharedStart::Static => {
                static_end = static_end.next_multiple_of(array.align()) + bytes;
                static_end - bytes
            }
            _ => region_start + plan.shared.offsets[position] as usize,
        };
        let (name, file) = (kernel.variable(array.var).name.clone(), array.at.file.into());
        arrays.push(PlacedArray { name, file, line: array.at.line, offset, bytes, shares_with: Vec::new() });
    }
    arrays.sort_by_key(|array| (array.offset, array.line));
    let spans = Vec::from_iter(arrays.iter().map(|array| array.offset..array.offset + array.bytes));
    for (position, (array, own)) in arrays.iter_mut().zip(&spans).enumerate() {
        let overlaps = |other: usize| own.start.max(spans[other].start) < own.end.min(spans[other].end);
        array.shares_with = (0..spans.len()).filter(|&other| other != position && overlaps(other)).collect();
    }
    arrays
}

/// Writes a line for each array, with a bar that shows which part of the `peak` it takes.
pub(super) fn draw(f: &mut fmt::Formatter<'_>, arrays: &[PlacedArray], peak: usize) -> fmt::Result {
    if !arrays.is_empty() {
        writeln!(f, "  {:WIDTH$}    offset   bytes", "")?;
    }
    for PlacedArray { name, file, line, offset, bytes, shares_with } in arrays {
        let first = (offset * WIDTH / peak.max(1)).min(WIDTH - 1);
        let end = ((offset + bytes) * WIDTH / peak.max(1)).max(first + usize::from(*bytes > 0));
        let bar = String::from_iter((0..WIDTH).map(|column| if (first..end).contains(&column) { '#' } else { '.' }));
        write!(f, "  [{bar}] {offset:7} {bytes:7}  `{name}` at {file}:{line}")?;
        for (count, other) in shares_with.iter().map(|&other| &arrays[other]).enumerate() {
            write!(f, "{} `{}` (line {})", if count == 0 { ", shares with" } else { "," }, other.name, other.line)?;
        }
        writeln!(f)?;
    }
    Ok(())
}
