//! Runs a [`Program`] on the numbers of one launch.

use super::Range;
use super::program::{Carried, ClaimId, Export, Instruction, LaunchNumber, Program, Reg, Repeat, Trend};
use crate::compile::ir::BinaryOp::{Add, Mul};
use crate::compile::prove::Facts;
use std::ops::{Index, IndexMut};

/// A loop is short if a thread runs at most this many rounds in it, counting the rounds of short inner loops.
const SHORT: i128 = 1 << 20;
/// Stands for a loop with no known bound. It is more rounds than any counter has values.
const ENDLESS: i128 = 1 << 65;
/// The most rounds that are run one at a time, which is enough to halve any integer down to 0.
const SINGLE_ROUNDS: i128 = 66;
const WIDENINGS: usize = 7;
/// Nested loops multiply their passes. After this many instructions for each register, each loop gets one coarse pass.
const FUEL_PER_REGISTER: usize = 200;

/// A callback that is given a claim that may fail, and a function that reads the registers at that moment.
type Refuted<'a> = &'a mut dyn FnMut(ClaimId, &dyn Fn(Reg) -> Range);

impl Program {
    /// Calls `refuted` for each claim that may fail, maybe more than once.
    pub fn run(&self, facts: &Facts, refuted: Refuted) {
        let fuel = FUEL_PER_REGISTER * self.registers.len();
        let mut machine = RangeMachine { registers: self.registers.clone(), fuel, refuted };
        for (input, reg) in &self.inputs {
            machine[*reg] = read(*input, facts);
        }
        machine.pass(&self.body, true);
    }
}

fn read(input: LaunchNumber, facts: &Facts) -> Range {
    match input {
        LaunchNumber::GridDim(axis) => Range::only(facts.grid[axis].max(1).into()),
        LaunchNumber::BlockIdx(axis) => Range::between(0, facts.grid[axis].saturating_sub(1).into()),
        LaunchNumber::Parameter { index, offset, ty } => {
            let mut word = [0; 8];
            word[..ty.size()].copy_from_slice(&facts.parameters[index][offset..][..ty.size()]);
            Range::only(ty.integer(u64::from_le_bytes(word)))
        }
    }
}

struct RangeMachine<'a> {
    registers: Vec<Range>,
    fuel: usize,
    refuted: Refuted<'a>,
}

impl Index<Reg> for RangeMachine<'_> {
    type Output = Range;

    fn index(&self, reg: Reg) -> &Range {
        &self.registers[reg.0 as usize]
    }
}

impl IndexMut<Reg> for RangeMachine<'_> {
    fn index_mut(&mut self, reg: Reg) -> &mut Range {
        &mut self.registers[reg.0 as usize]
    }
}

impl RangeMachine<'_> {
    fn refute(&mut self, claim: ClaimId) {
        (self.refuted)(claim, &|reg| self.registers[reg.0 as usize]);
    }

    /// Runs `body` once. Claims are judged only if `is_final` is set, since other passes may start from a guess. Gives
    /// the most rounds that a thread runs in the loops of `body` without a chance to stop.
    fn pass(&mut self, body: &[Instruction], is_final: bool) -> i128 {
        self.fuel = self.fuel.saturating_sub(body.len() + 1);
        let mut work = 1;
        for instruction in body {
            match *instruction {
                Instruction::Step { op, out, a, b } => self[out] = op.evaluate(self[a], self[b]),
                Instruction::Claim { claim, reach, value, bounds } => {
                    if is_final && !self[value].is_within(self[bounds]) && !self[reach].is_empty() {
                        self.refute(claim);
                    }
                }
                Instruction::Repeat(ref repeat) if is_final || !repeat.exports.is_empty() => {
                    let (rounds, inner) = self.repeat(repeat, is_final);
                    let is_short = rounds * inner <= SHORT;
                    if is_final && !is_short {
                        self.refute(repeat.short);
                    }
                    work = work.max(if is_short { rounds * inner } else { inner });
                }
                Instruction::Repeat(_) => {}
            }
        }
        work
    }

    /// Runs a loop. Gives a bound on its rounds, and a bound on the work in each round.
    fn repeat(&mut self, repeat: &Repeat, is_final: bool) -> (i128, i128) {
        repeat.exports.iter().for_each(|Export { outer, .. }| self[*outer] = Range::EMPTY);
        let last = if repeat.is_counted { self[repeat.end].high.clamp(0, ENDLESS) } else { ENDLESS };
        let mut starts: Vec<Range> = repeat.carried.iter().map(|it| self[it.entry]).collect();
        let (mut done, mut work) = (0, 1);
        while self.takes_single_round(repeat, &starts, done, last) {
            self[repeat.round] = Range::only(done);
            work = work.max(self.exporting_pass(repeat, &starts, is_final));
            done += 1;
            if done > last || self[repeat.end].is_empty() {
                return (done, work);
            }
            repeat.carried.iter().zip(&mut starts).for_each(|(it, start)| *start = self[it.back]);
        }
        self[repeat.round] = Range::between(done, last);
        let heads = self.invariant(repeat, &starts, last - done);
        work = work.max(self.exporting_pass(repeat, &heads, is_final));
        let rounds = repeat.carried.iter().map(|it| done + self.rounds_allowed_by(it));
        (rounds.fold(last + 1, i128::min), work)
    }

    /// Whether the next round gets a pass of its own. In a reduction, `t < half` bounds `t * 2 * stride` only for the
    /// `half` and the `stride` of one round, and a pass over many rounds would lose that link.
    fn takes_single_round(&self, repeat: &Repeat, starts: &[Range], done: i128, last: i128) -> bool {
        let is_known = |(it, start): (&Carried, &Range)| it.trend == Trend::Geometric && start.stride == 0;
        self.fuel > 0
            && (if repeat.is_counted { last } else { done }) < SINGLE_ROUNDS
            && (repeat.shifts_by_counter || repeat.carried.iter().zip(starts).any(is_known))
    }

    fn pass_from(&mut self, repeat: &Repeat, heads: &[Range], is_final: bool) -> i128 {
        repeat.carried.iter().zip(heads).for_each(|(it, head)| self[it.head] = *head);
        self.pass(&repeat.body, is_final)
    }

    fn exporting_pass(&mut self, repeat: &Repeat, heads: &[Range], is_final: bool) -> i128 {
        let work = self.pass_from(repeat, heads, is_final);
        repeat.exports.iter().for_each(|Export { inner, outer }| self[*outer] = self[*outer].join(self[*inner]));
        work
    }

    /// What the carried variables can hold after up to `rounds` rounds from `starts`.
    fn invariant(&mut self, repeat: &Repeat, starts: &[Range], rounds: i128) -> Vec<Range> {
        let mut heads = starts.to_vec();
        for attempt in 0..WIDENINGS {
            if heads.is_empty() || self.fuel == 0 {
                break;
            }
            self.pass_from(repeat, &heads, false);
            let drift = |it: &Carried, start: Range| {
                start.join(start.binary(Add, Range::between(0, rounds).binary(Mul, self[it.change])))
            };
            let next = |(it, start): (&Carried, &Range)| start.join(self[it.back]).meet(drift(it, *start));
            let nexts: Vec<Range> = repeat.carried.iter().zip(starts).map(next).collect();
            if nexts.iter().zip(&heads).all(|(next, head)| next.is_subset(*head)) {
                return nexts;
            }
            for (index, it) in repeat.carried.iter().enumerate() {
                let (head, drifted, bounds) = (heads[index], drift(it, starts[index]), self[it.bounds]);
                let (both, allowed) = (head.join(nexts[index]), starts[index].join(self[it.stops]));
                heads[index] = match attempt {
                    _ if both == head => head,
                    0..=3 if it.trend == Trend::Settles => both,
                    _ if both.is_within(allowed) => {
                        both.stretch(Range::between(allowed.low, allowed.high).meet(bounds))
                    }
                    // If a round may leave the variable unchanged, no later pass narrows a guess that is too wide.
                    0 if self.least_move(it) <= 0 => both,
                    0..=2 if drifted.is_within(bounds) => head.join(drifted),
                    _ => head.widen(nexts[index], bounds),
                };
            }
        }
        repeat.carried.iter().map(|it| self[it.bounds]).collect()
    }

    /// The least distance that a round moves the variable. It is above 0 only if every round moves the variable the
    /// same way.
    fn least_move(&self, it: &Carried) -> i128 {
        self[it.change].low.max(-self[it.change].high)
    }

    /// A bound on the rounds: a variable that moves one way in every round can do so only until it leaves its range.
    fn rounds_allowed_by(&self, it: &Carried) -> i128 {
        let (head, least) = (self[it.head], self.least_move(it));
        if least > 0 { (head.high - head.low).max(0) / least + 1 } else { ENDLESS }
    }
}
