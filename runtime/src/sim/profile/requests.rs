//! Gathers the accesses of single threads into the requests that a warp would make.
//!
//! Lanes run one after another here, so the `n`th access of each lane at one place since the last barrier counts as one
//! request.

use super::report::{Cost, Profile};
use crate::sim::check::AccessEvent;
use crate::sim::region::{RegionKind, WatchedRegion};
use crate::sim::{Location, WARP_SIZE};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

const BANKS: usize = 32;
const BANK_BYTES: usize = 4;
const SECTOR_BYTES: usize = 32;
/// The most bytes that one instruction moves for a lane.
const WIDEST: usize = 16;

#[derive(PartialEq, Eq, Hash)]
struct WarpInstruction {
    warp: usize,
    at: Location,
    /// A hash of the calls that lead to `at`.
    calls: u64,
    region: usize,
    width: usize,
    store: bool,
}

/// The offset that each lane asks for.
type WarpRequest = [Option<usize>; WARP_SIZE];

/// The requests of one instruction of one warp.
struct Series {
    array: String,
    shared: bool,
    /// How many accesses each lane has made.
    made: [usize; WARP_SIZE],
    requests: Vec<WarpRequest>,
}

/// The requests of one block since its last barrier.
#[derive(Default)]
pub(in crate::sim) struct Requests(HashMap<WarpInstruction, Series>);

impl Requests {
    pub fn add(&mut self, region: &WatchedRegion, event: &AccessEvent, calls: &[Location]) {
        if event.access.is_atomic() || event.size == 0 {
            return;
        }
        let offset = event.address - region.start;
        let alignment = if event.size > region.element_size { WIDEST } else { region.element_align };
        let width = 1 << (offset | event.size | alignment | WIDEST).trailing_zeros();
        let mut hasher = DefaultHasher::new();
        calls.iter().for_each(|call| (call.line(), call.column()).hash(&mut hasher));
        let (warp, lane, calls) = (event.thread / WARP_SIZE, event.thread % WARP_SIZE, hasher.finish());
        // An update is a load and then a store.
        let (as_load, as_store) = (event.access.reads().then_some(false), event.access.writes().then_some(true));
        for store in as_load.into_iter().chain(as_store) {
            let instruction = WarpInstruction { warp, at: event.at, calls, region: region.start, width, store };
            let series = self.0.entry(instruction).or_insert_with(|| Series {
                array: region.name.clone(),
                shared: region.kind == RegionKind::Shared,
                made: [0; WARP_SIZE],
                requests: Vec::new(),
            });
            for piece in (offset..offset + event.size).step_by(width) {
                if series.made[lane] == series.requests.len() {
                    series.requests.push([None; WARP_SIZE]);
                }
                series.requests[series.made[lane]][lane] = Some(piece);
                series.made[lane] += 1;
            }
        }
    }

    pub fn settle(&mut self, profile: &mut Profile) {
        for (WarpInstruction { at, width, store, .. }, series) in self.0.drain() {
            let line = profile.line(at, series.array, series.shared, store);
            let cost = if series.shared { shared_cost } else { global_cost };
            series.requests.iter().for_each(|request| line.add(cost(request, width)));
        }
    }
}

/// The distinct units of `unit` bytes that `lanes` touch.
fn units(lanes: &[Option<usize>], width: usize, unit: usize) -> Vec<usize> {
    let touched = lanes.iter().flatten().flat_map(|offset| offset / unit..(offset + width).div_ceil(unit));
    let mut units: Vec<usize> = touched.collect();
    units.sort_unstable();
    units.dedup();
    units
}

/// The cost of a request to shared memory. A bank serves one word at a time. Accesses of 8 bytes are served half a warp
/// at a time, and those of 16 bytes a quarter.
fn shared_cost(request: &WarpRequest, width: usize) -> Cost {
    let mut cost = Cost { transactions: 0, ideal: 0, factor: 1 };
    for lanes in request.chunks(WARP_SIZE * BANK_BYTES / width.max(BANK_BYTES)) {
        let mut words_in_bank = [0; BANKS];
        units(lanes, width, BANK_BYTES).into_iter().for_each(|word| words_in_bank[word % BANKS] += 1);
        let ways = words_in_bank.into_iter().fold(0, u64::max);
        cost = Cost {
            transactions: cost.transactions + ways,
            ideal: cost.ideal + ways.min(1),
            factor: cost.factor.max(ways),
        };
    }
    cost
}

fn global_cost(request: &WarpRequest, width: usize) -> Cost {
    let transactions = units(request, width, SECTOR_BYTES).len() as u64;
    let ideal = (units(request, width, width).len() * width).div_ceil(SECTOR_BYTES) as u64;
    Cost { transactions, ideal, factor: transactions / ideal }
}
