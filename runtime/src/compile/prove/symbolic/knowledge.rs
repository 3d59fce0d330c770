//! What is known at one point of the kernel: the conditions on the way there, and the ranges that follow from them.

use super::polynomial::Polynomial;
use super::values::{Condition, Definition, Dependence, ValueId, ValueTable};
use crate::compile::ir::{BinaryOp, Scalar};
use crate::compile::prove::numeric::{Assembler, Op, Range, Reg};

/// How many levels of operands the derivation of one range may look into.
pub(super) const DEPTH: u32 = 10;
/// How many steps the derivation of one range may take.
const FUEL: u32 = 200;
/// The steps that each derivation adds to a reserve from which all take their fuel. A huge kernel uses the reserve up,
/// and each derivation then gets only this many, so the total time stays linear.
const INCOME: u32 = 8;
const FIRST_RESERVE: u32 = 20_000;
/// How many of the latest conditions and relations are searched. Older conditions still count through the ranges that
/// they narrowed.
pub(super) const WINDOW: usize = 24;

/// The registers that describe a value.
#[derive(Clone, Copy, Debug)]
pub struct Known {
    pub range: Reg,
    /// The range before the last operation wraps.
    pub unwrapped: Reg,
    /// A flag: the value equals its polynomial.
    pub exact: Reg,
}

#[derive(Clone, Copy)]
pub(super) struct Derivation {
    pub known: Known,
    /// The range that the operands last gave, which conditions on the value itself may have narrowed since.
    pub derived: Reg,
    /// How many of the assumptions this entry takes into account.
    pub height: usize,
}

/// `polynomial` lies in `range`, if the flag `valid` is set.
#[derive(Clone)]
pub(super) struct Relation {
    pub polynomial: Polynomial,
    /// See [`ValueTable::signature`].
    pub signature: u64,
    pub range: Reg,
    pub valid: Reg,
}

pub(super) struct Assumption {
    pub condition: Condition,
    /// Whether the condition merely follows from an earlier assumption.
    pub is_implied: bool,
    /// The leaves whose ranges the condition may narrow.
    pub leaves: u64,
}

/// A condition on the way to some point.
#[derive(Clone, Copy)]
pub struct Assumed {
    pub condition: Condition,
    /// How many assumptions came before this one.
    pub height: usize,
}

/// A state of the knowledge, which `restore` goes back to.
#[derive(Clone, Copy)]
pub struct Mark {
    pub reach: Reg,
    pub height: usize,
    relations: usize,
    undo: usize,
}

pub struct Knowledge {
    pub code: Assembler,
    pub values: ValueTable,
    /// A register whose range is empty if no thread gets here.
    pub reach: Reg,
    pub(super) assumptions: Vec<Assumption>,
    pub(super) relations: Vec<Relation>,
    pub(super) fuel: u32,
    reserve: u32,
    entries: Vec<Option<Derivation>>,
    undo: Vec<(ValueId, Option<Derivation>)>,
}

impl Knowledge {
    pub fn new() -> Self {
        let mut code = Assembler::new();
        let reach = code.number(1);
        let (assumptions, relations, entries, undo) = Default::default();
        Self {
            code,
            values: ValueTable::default(),
            reach,
            assumptions,
            relations,
            fuel: 0,
            reserve: FIRST_RESERVE,
            entries,
            undo,
        }
    }

    fn refuel(&mut self) {
        let all = (self.reserve + self.fuel + INCOME).min(FIRST_RESERVE);
        self.fuel = all.min(FUEL);
        self.reserve = all - self.fuel;
    }

    pub fn mark(&self) -> Mark {
        Mark {
            reach: self.reach,
            height: self.assumptions.len(),
            relations: self.relations.len(),
            undo: self.undo.len(),
        }
    }

    pub fn restore(&mut self, mark: Mark) {
        self.reach = mark.reach;
        self.assumptions.truncate(mark.height);
        self.relations.truncate(mark.relations);
        for (value, entry) in self.undo.drain(mark.undo..).rev() {
            self.entries[value.0] = entry;
        }
    }

    /// The latest conditions assumed since `mark`.
    pub fn conditions_since(&self, mark: Mark) -> Vec<Assumed> {
        let start = mark.height.max(self.assumptions.len().saturating_sub(2 * WINDOW));
        let assumed = self.assumptions.iter().enumerate().skip(start).filter(|(_, it)| !it.is_implied);
        assumed.map(|(height, it)| Assumed { condition: it.condition, height }).collect()
    }

    /// A value that may be anything of its type.
    pub fn unknown(&mut self, ty: Scalar) -> ValueId {
        let bounds = self.code.bounds(ty);
        self.values.leaf(ty, bounds, Dependence::Data)
    }

    pub fn known(&mut self, value: ValueId) -> Known {
        self.refuel();
        self.refresh(value, DEPTH)
    }

    pub fn range(&mut self, value: ValueId) -> Reg {
        self.known(value).range
    }

    /// The range of `value`, which is empty if no thread gets here.
    pub fn range_here(&mut self, value: ValueId) -> Reg {
        let range = self.range(value);
        self.code.step(Op::When, self.reach, range)
    }

    /// The range of `a - b` over the integers.
    pub fn difference(&mut self, a: ValueId, b: ValueId) -> Reg {
        self.refuel();
        self.unwrapped(BinaryOp::Sub, a, b, DEPTH).0
    }

    /// Takes it as given that `a - b` lies in `range`.
    pub fn relate(&mut self, a: ValueId, b: ValueId, range: Reg) {
        let (first, second) = (self.known(a), self.known(b));
        let valid = self.code.both(first.exact, second.exact);
        self.add_relation(a, b, range, valid);
    }

    /// Takes it as given that the `bool` is as `condition` says.
    pub fn assume(&mut self, condition: Condition) {
        self.refuel();
        self.suppose(condition, false, DEPTH);
    }

    /// Takes it as given that `value` lies in `range`.
    pub fn narrow(&mut self, value: ValueId, range: Reg) {
        let old = self.recall(value);
        let known = Known { range: self.code.step(Op::Meet, old.range, range), ..old };
        let (derived, height) = self.entry(value).map_or((old.range, 0), |entry| (entry.derived, entry.height));
        self.store(value, Derivation { known, derived, height });
    }

    pub(super) fn entry(&self, value: ValueId) -> Option<Derivation> {
        self.entries.get(value.0).copied().flatten()
    }

    pub(super) fn store(&mut self, value: ValueId, entry: Derivation) {
        if self.entries.len() <= value.0 {
            self.entries.resize(self.values.next().0, None);
        }
        self.undo.push((value, self.entries[value.0].replace(entry)));
    }

    /// What is known of `value` without a look at its operands.
    pub(super) fn recall(&mut self, value: ValueId) -> Known {
        if let Some(entry) = self.entry(value) {
            return entry.known;
        }
        let node = &self.values[value];
        let range = match node.kind {
            Definition::Constant(constant) => self.code.number(constant),
            Definition::Leaf(range) | Definition::Choice { range, .. } => range,
            _ => self.code.bounds(node.ty),
        };
        let is_exact = node.is_atom || matches!(node.kind, Definition::Constant(_));
        let exact = self.code.constant(if is_exact { Range::TRUE } else { Range::EITHER });
        Known { range, unwrapped: self.code.constant(Range::ANY), exact }
    }

    /// What is known of `value`, derived again if a condition that was assumed since the last derivation may narrow it.
    pub(super) fn refresh(&mut self, value: ValueId, depth: u32) -> Known {
        let old = self.entry(value);
        let is_stale = old.is_none_or(|entry| {
            let news = self.assumptions[entry.height..].iter().rev().take(WINDOW);
            news.fold(0, |leaves, it| leaves | it.leaves) & self.values[value].leaves != 0
        });
        if !is_stale || depth == 0 || self.fuel == 0 || self.values.as_constant(value).is_some() {
            return self.recall(value);
        }
        self.fuel -= 1;
        let mut known = self.derive(value, depth - 1);
        let derived = known.range;
        if let Some(old) = old {
            let is_same = old.derived == derived;
            known.range = if is_same { old.known.range } else { self.code.step(Op::Meet, old.known.range, derived) };
        }
        self.store(value, Derivation { known, derived, height: self.assumptions.len() });
        known
    }
}
