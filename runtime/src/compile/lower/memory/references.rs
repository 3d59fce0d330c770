//! References: making one, and following it.

use super::MemoryModel;
use crate::compile::ir::*;
use crate::compile::lower::value::{Reference, Value};
use crate::compile::lower::{Flow, Refusal, Stop};

/// Finds a reference to an element that is used after a barrier. Rust promises that nobody else touches what a
/// reference refers to, and after a barrier other threads may have.
#[derive(Default)]
pub struct Loans {
    clock: LoanTime,
    last_barrier: LoanTime,
    /// For each use of a reference so far: when the reference was made, and where it was used.
    uses: Vec<(LoanTime, Location)>,
}

/// A point in the order of lowering.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct LoanTime(usize);

/// The state of the loans where a loop's body begins.
pub struct LoopStart {
    moment: LoanTime,
    earlier_uses: usize,
}

impl Loans {
    fn now(&mut self) -> LoanTime {
        self.clock.0 += 1;
        self.clock
    }

    pub fn note_barrier(&mut self) {
        self.last_barrier = self.now();
    }

    fn note_use(&mut self, born: LoanTime, at: Location) -> Flow<()> {
        if born < self.last_barrier {
            return Err(stale_loan(at));
        }
        self.uses.push((born, at));
        Ok(())
    }

    pub fn enter_loop(&mut self) -> LoopStart {
        LoopStart { moment: self.now(), earlier_uses: self.uses.len() }
    }

    /// Refuses a loop that has a barrier and uses a reference from before the loop, since the next round uses that
    /// reference after the barrier.
    pub fn leave_loop(&self, start: LoopStart) -> Flow<()> {
        let has_barrier = self.last_barrier > start.moment;
        let stale = self.uses[start.earlier_uses..].iter().find(|(born, _)| has_barrier && *born < start.moment);
        stale.map_or(Ok(()), |(_, at)| Err(stale_loan(*at)))
    }
}

fn stale_loan(at: Location) -> Stop {
    let message = "this reference to an element of shared or global memory lives across a barrier or a warp call, \
        where other threads may change it: copy the element, or index the slice again";
    Stop::Refused(Refusal { at, message: message.into(), is_limit: false })
}

impl MemoryModel {
    pub fn borrow(&mut self, place: Value, mutable: bool) -> Value {
        // The reference may be kept anywhere, so no `let mut` may take over a temporary behind the reference.
        place
            .leaves()
            .iter()
            .filter_map(|(_, leaf)| leaf.expr.root())
            .for_each(|root| self.builder.keep_unchanged(root));
        let is_shared = |part: &Value| matches!(part, Value::Leaf(leaf) if matches!(leaf.expr.space(), Space::Shared | Space::Global));
        let born = (!matches!(place, Value::Ref(_)) && place.any(&is_shared)).then(|| self.loans.now());
        Value::Ref(Reference { mutable, to: Box::new(place), born, is_implicit: false, home: None })
    }

    pub fn follow(&mut self, reference: Reference) -> Flow {
        if let Some(born) = reference.born {
            self.loans.note_use(born, self.builder.at)?;
        }
        Ok(*reference.to)
    }

    /// Follows all references around `value`, and gives the final referent.
    pub fn peel(&mut self, value: Value) -> Flow {
        let Value::Ref(reference) = value else { return Ok(value) };
        let referent = self.follow(reference)?;
        self.peel(referent)
    }

    pub fn dereferenced(&mut self, value: Value) -> Flow {
        if let Value::Ref(reference) = value { self.follow(reference) } else { Ok(value) }
    }

    /// A copy of what a reference refers to.
    pub fn copied(&mut self, reference: Value) -> Flow {
        let place = self.dereferenced(reference)?;
        self.cloned(place)
    }
}
