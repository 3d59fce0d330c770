//! Styles of program. Any program may contain any kind of code, but its style makes one kind far more frequent.

use super::Generator;
use crate::compare::GROUP;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Broad,
    /// Side effects inside operands, and edge cases of literals and division.
    Dense,
    /// Local and shared arrays that move.
    Owners,
    /// References in patterns and in variables.
    Borrows,
    /// Closures inside values, and closures that change the operands of their own call.
    Closures,
    /// Ranges up to the ends of their types, long arrays and long chains of branches.
    Long,
    /// `#[device]` types, traits, closures as arguments, views and casts.
    Reuse,
    /// Barriers, collectives and shared memory. Only this style has more than one thread.
    Threads,
}

/// The styles take turns, a group of programs each.
const TURNS: [Style; 14] = {
    use Style::*;
    [Broad, Dense, Owners, Borrows, Closures, Long, Threads, Reuse, Broad, Dense, Owners, Borrows, Threads, Reuse]
};

/// The block sizes: less than a warp, exactly a warp, and a warp followed by a partial one.
const BLOCKS: [usize; 5] = [4, 35, 2, 32, 7];

impl Style {
    pub fn of(seed: u64) -> Self {
        TURNS[(seed / GROUP % TURNS.len() as u64) as usize]
    }
}

/// How many blocks run the program of `seed`, and how many threads each has.
pub fn blocks_and_threads(seed: u64) -> (usize, usize) {
    if Style::of(seed) != Style::Threads {
        return (1, 1);
    }
    let threads = BLOCKS[(seed / GROUP % BLOCKS.len() as u64) as usize];
    (if threads < 8 { 2 } else { 1 }, threads)
}

impl Generator {
    /// True once in `times` calls if the program has this style, and seven times less often if it has another.
    pub(super) fn favours(&mut self, style: Style, times: usize) -> bool {
        self.random.one_in(if self.style == style { times } else { 7 * times })
    }

    /// Whether the style favours deep expressions. The others keep them short, to leave budget for statements.
    pub(super) fn is_about_expressions(&self) -> bool {
        matches!(self.style, Style::Broad | Style::Dense)
    }
}
