//! Ranges of every type, with bounds up to the type's `MIN` and `MAX`.
//!
//! A range can have 2^64 items. So until an adaptor shortens it, it gets only methods that take constant time in plain
//! Rust.

use super::Context::{Fixes, Open};
use super::Generator;
use super::types::{Int, Ty, USIZE};

/// An iterator over integers, and what may still be done with it.
struct Chain {
    text: String,
    /// Whether the iterator has at most a few hundred items.
    is_short: bool,
    has_len: bool,
    can_reverse: bool,
    /// Whether `nth` takes constant time.
    leaps: bool,
    /// Whether `count` and `last` take constant time.
    knows_its_end: bool,
}

impl Generator {
    /// A bound of a range. Most often it is at or next to the `extreme` of its type, which is `MIN` or `MAX`.
    fn end(&mut self, ty: &Ty, extreme: &str, depth: usize) -> String {
        let sign = if extreme == "MAX" { "-" } else { "+" };
        match (self.random.below(6), ty) {
            (0, _) => format!("{ty}::{extreme}"),
            (1..=3, Ty::Int(_)) => format!("({ty}::{extreme} {sign} ({} & 1))", self.expr(ty, Open, depth)),
            _ => self.expr(ty, Open, depth),
        }
    }

    /// `is_empty` or `contains`, on a range of any ordered type.
    pub(super) fn range_test(&mut self, depth: usize) -> String {
        let ty = match self.random.below(8) {
            0 => self.random.pick(&[Ty::Bool, Ty::Tuple(vec![USIZE, Ty::Bool]), Ty::Float("f32").optional()]),
            1..=3 => Ty::Float(self.random.word_of("f32 f64")),
            _ => self.int_type(),
        };
        let mut end =
            |extreme| if ty.is_number() { self.end(&ty, extreme, depth) } else { self.expr(&ty, Open, depth) };
        let (start, end, dots) = (end("MIN"), end("MAX"), self.random.word_of(".. ..="));
        let range = match self.random.below(6) {
            0 if ty.is_number() => format!("{start}.."),
            1 if ty.is_number() => format!("{dots}{end}"),
            2 | 3 if ty.is_number() => format!("{start}{dots}{end}"),
            _ => return format!("({start}{dots}{end}).is_empty()"),
        };
        format!("({range}).contains(&{})", self.expr(&ty, Open, depth))
    }

    fn wide_range(&mut self, int: Int, depth: usize) -> Chain {
        let ty = &Ty::Int(int);
        let (start, dots) = (self.end(ty, "MIN", depth), self.random.word_of(".. ..= ..= ..="));
        if self.random.one_in(10) {
            let text = format!("({}..)", self.end(ty, "MAX", depth));
            return Chain {
                text,
                is_short: false,
                has_len: false,
                can_reverse: false,
                leaps: true,
                knows_its_end: false,
            };
        }
        let text = format!("({start}{dots}{})", self.end(ty, "MAX", depth));
        let has_len = int.bits <= 16 || (dots == ".." && (int.bits == 32 || int.name.ends_with("size")));
        Chain { text, is_short: int.bits == 8, has_len, can_reverse: true, leaps: true, knows_its_end: true }
    }

    /// An argument for `skip`, `take` or `nth`. If the chain `leaps`, it may be as large as the whole range of `int`.
    fn distance(&mut self, chain: &Chain, int: Int, depth: usize) -> String {
        match self.random.below(4) {
            0 if chain.leaps => self.expr(&USIZE, Open, depth),
            1 if chain.leaps => {
                format!("{}usize - ({} & 3)", u64::MAX >> (64 - int.bits), self.expr(&USIZE, Open, depth))
            }
            2 => format!("{} % 4", self.expr(&USIZE, Open, depth)),
            _ => self.random.below(4).to_string(),
        }
    }

    fn adapt(&mut self, chain: &mut Chain, int: Int, depth: usize) {
        let (is_endless, could_reverse) = (!chain.is_short && chain.text.contains("..)"), chain.can_reverse);
        let mut can_reverse = chain.can_reverse && chain.has_len && chain.leaps;
        let form = self.random.below(7);
        chain.text += &match form {
            0 | 1 if could_reverse => {
                can_reverse = chain.leaps;
                ".rev()".into()
            }
            0..=2 => format!(".skip({})", self.distance(chain, int, depth)),
            3 if chain.leaps => {
                (chain.is_short, chain.leaps) = (chain.is_short || !is_endless, false);
                format!(".step_by({})", (u64::MAX >> (64 - int.bits)) / (1 + self.random.below(7) as u64))
            }
            3 | 4 => {
                chain.leaps = false;
                format!(".step_by({})", 1 + self.random.below(3))
            }
            5 if chain.leaps => format!(".take({})", self.distance(chain, int, depth)),
            _ => {
                chain.is_short = true;
                format!(".take({})", self.random.below(6))
            }
        };
        chain.can_reverse = can_reverse;
        chain.knows_its_end &= form == 2;
    }

    /// A chain over a range of `int`s with a few adaptors.
    fn wide_chain(&mut self, int: Int, depth: usize) -> Chain {
        let mut chain = self.wide_range(int, depth);
        (0..self.random.below(4)).for_each(|_| self.adapt(&mut chain, int, depth));
        chain
    }

    /// A chain over a range that may be very long, for a loop that leaves after a few rounds.
    pub(super) fn long_iterator(&mut self, int: Int, depth: usize) -> String {
        self.wide_chain(int, depth).text
    }

    /// An expression of the type `int` that consumes a chain over a range of `int`s, such as with `count` or `nth`.
    pub(super) fn range_query(&mut self, int: Int, depth: usize) -> String {
        let (ty, chain) = (&Ty::Int(int), self.wide_chain(int, depth));
        let (text, can_end) = (&chain.text, chain.is_short || chain.knows_its_end);
        let item = match self.random.below(9) {
            0 | 1 if can_end => return format!("({text}.count() as {ty})"),
            2 if can_end => format!("{text}.last()"),
            3 if chain.has_len => return format!("({text}.len() as {ty})"),
            4 => {
                let other = self.wide_chain(int, depth).text;
                let both =
                    if self.random.one_in(2) { format!("{text}.zip({other})") } else { format!("{other}.zip({text})") };
                format!("{both}.take({}).map(|(a, b)| a * 3 + b).last()", 1 + self.random.below(5))
            }
            5 | 6 if chain.is_short => return self.consumed(chain.text, ty.clone(), ty, depth),
            _ => format!("{text}.nth({})", self.distance(&chain, int, depth)),
        };
        format!("{item}.unwrap_or({})", self.literal(ty, Fixes))
    }
}
