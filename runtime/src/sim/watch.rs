//! Takes each access of device code to its region, and on to the checker and the profile.

use super::check::{Checker, Event, Finding};
use super::machine::Machine;
use super::profile::Profile;
use super::region::{Kind, Region};
use super::spin::{Atomic, Verdict};
use super::uses::Uses;
use super::{Access, Job, Location, Scope};

/// After this many accesses in its first turn, a block may be spinning on plain memory. From then on its threads take
/// short turns, so that the thread it waits for runs and the race is found.
pub(super) const FIRST_FUEL: u32 = 1 << 22;
pub(super) const LATER_FUEL: u32 = 1 << 10;

/// How many elements may wait to learn which part of them is read. Only an index within an index needs more than one.
const MOST_UNSETTLED: usize = 8;

pub(super) struct Watch {
    pub checker: Option<Checker>,
    pub profile: Option<Profile>,
    global: Vec<Region>,
    /// The running thread's [`Access::Element`]s. They count as whole reads once it does anything but read.
    unsettled: Vec<Event>,
    pub fuel: u32,
}

impl Watch {
    pub fn new(job: &Job, profiles: bool) -> Self {
        let checks = job.options.checkers;
        let matters = |region: &Region| profiles || (checks && region.kind == Kind::Global);
        Self {
            checker: checks.then(|| Checker::new(Uses::of(job.kernel), job.kernel.block, job.grid)),
            profile: profiles.then(Profile::default),
            global: Region::of_arguments(job).map(|(_, region)| region).filter(matters).collect(),
            unsettled: Vec::new(),
            fuel: FIRST_FUEL,
        }
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.checker.is_some() || self.profile.is_some()
    }
}

/// The region that holds `address`. Local and constant memory have none.
#[inline(always)]
fn region_of<'a>(shared: &'a mut [Region], global: &'a mut [Region], address: usize) -> Option<&'a mut Region> {
    // Slice patterns, since iterators are slow in the debug builds that tests run.
    let (mut regions, mut then) = (shared, global);
    loop {
        match regions {
            [] if then.is_empty() => return None,
            [] => regions = std::mem::take(&mut then),
            [first, rest @ ..] => {
                if first.holds(address) {
                    return Some(first);
                }
                regions = rest;
            }
        }
    }
}

impl Machine {
    /// Notes an access of the running thread. Returns whether the thread must stop for now.
    #[inline(always)]
    pub fn access(&mut self, address: usize, size: usize, access: Access, at: Location) -> bool {
        let Some(region) = region_of(&mut self.block.regions, &mut self.watch.global, address) else { return false };
        let mut event = Event { address, size, access, thread: self.thread, at };
        let is_simple = self.watch.profile.is_none() && self.watch.unsettled.is_empty();
        match &mut self.watch.checker {
            Some(checker) if is_simple && (access != Access::Element || region.has_scalar_elements) => {
                if access == Access::Element {
                    event.access = Access::Read;
                }
                if let Err(finding) = checker.check(region, &self.block.order, &event) {
                    self.report(*finding);
                }
            }
            _ => self.access_among_unsettled(event),
        }
        self.watch.fuel -= 1;
        if self.watch.fuel == 0 {
            self.watch.fuel = LATER_FUEL;
            return self.pause();
        }
        self.failure.is_some()
    }

    fn access_among_unsettled(&mut self, event: Event) {
        let unsettled = &mut self.watch.unsettled;
        match event.access {
            Access::Element => {
                unsettled.push(Event { access: Access::Read, ..event });
                if unsettled.len() > MOST_UNSETTLED {
                    let oldest = unsettled.remove(0);
                    self.record(&oldest);
                }
                return;
            }
            Access::Read => {
                let holds_it = |element: &Event| event.address.wrapping_sub(element.address) < element.size;
                if let Some(position) = unsettled.iter().rposition(holds_it) {
                    unsettled.remove(position);
                }
            }
            _ => self.settle(),
        }
        self.record(&event);
    }

    #[inline(always)]
    pub fn settle(&mut self) {
        while !self.watch.unsettled.is_empty() {
            let oldest = self.watch.unsettled.remove(0);
            self.record(&oldest);
        }
    }

    fn record(&mut self, event: &Event) {
        let Some(region) = region_of(&mut self.block.regions, &mut self.watch.global, event.address) else { return };
        if self.watch.profile.is_some() {
            self.block.requests.add(region, event, &self.block.threads[event.thread].calls);
        }
        if let Some(checker) = self.watch.checker.as_mut().filter(|_| region.kind != Kind::ReadOnly)
            && let Err(finding) = checker.check(region, &self.block.order, event)
        {
            self.report(*finding);
        }
    }

    /// Notes an atomic that the running thread has just done. Returns whether the thread must stop for now.
    pub fn atomic(&mut self, atomic: Atomic, size: usize, access: Access, at: Location) -> bool {
        let stops = self.watch.is_on() && self.access(atomic.address, size, access, at);
        if let Some(checker) = &mut self.watch.checker {
            let shared = region_of(&mut self.block.regions, &mut [], atomic.address).is_some();
            checker.order.atomic(&mut self.block.order, self.thread, atomic.address, access, shared);
        }
        match self.spins.judge(&mut self.block.threads[self.thread].atomics, access, atomic) {
            Verdict::GoOn => stops,
            Verdict::Pause => stops || self.pause(),
            Verdict::Endless => {
                self.fail(self.thread, at, self.endless_spin());
                true
            }
        }
    }

    pub fn fence(&mut self, scope: Scope) {
        self.settle();
        if let Some(checker) = &mut self.watch.checker {
            checker.order.fence(&mut self.block.order, self.thread, scope);
        }
    }

    /// Closes the books on the running block's accesses, at a barrier or at its end.
    pub fn end_phase(&mut self) {
        if let Some(profile) = &mut self.watch.profile {
            self.block.requests.settle(profile);
        }
        self.report_unwritten();
    }

    pub fn report_unwritten(&mut self) {
        if let Some(finding) = self.watch.checker.as_mut().and_then(Checker::take_unwritten) {
            self.report(finding);
        }
    }

    fn report(&mut self, Finding { thread, at, message }: Finding) {
        self.keep_first_failure(thread, (at.file().into(), at.line(), at.column()), message);
    }
}
