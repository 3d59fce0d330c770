//! Every program may hold every kind of code, and its style says which kind it is full of.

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
    /// Barriers, collectives and shared memory. Only this style has more than one thread.
    Threads,
}

/// The styles take turns, a group of programs each.
const TURNS: [Style; 12] = {
    use Style::*;
    [Broad, Dense, Owners, Borrows, Closures, Long, Threads, Broad, Dense, Owners, Borrows, Threads]
};

/// The sizes of blocks: less than a warp, a warp, and warps of which the last is short.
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
    /// True once in `times` if the program has this style, and at times if it has another.
    pub(super) fn favours(&mut self, style: Style, times: usize) -> bool {
        self.random.one_in(if self.style == style { times } else { 7 * times })
    }

    /// Whether the program is about expressions. The other styles keep theirs short, to have room for statements.
    pub(super) fn is_about_expressions(&self) -> bool {
        matches!(self.style, Style::Broad | Style::Dense)
    }
}
