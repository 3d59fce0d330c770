//! An inclusive prefix sum in one pass, in which each tile looks back at the sums of the tiles before it.

use super::harness::{Argument::*, Bench, Call, Outcome, Pair};
use crate::Result;
use std::cell::{LazyCell, RefCell};
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "scan", cuda: include_str!("scan.cu"), run };

const THREADS: usize = 256;
const ITEMS: usize = 8;
const TILE: usize = THREADS * ITEMS;

/// Marks a status whose low half is the sum of its tile alone.
const OWN_SUM: u64 = 1 << 32;
/// Marks a status whose low half is the sum up to the end of its tile.
const PREFIX: u64 = 2 << 32;

/// The sum of all tiles before `tile`. A whole warp calls it, and reads 32 statuses at a time.
#[device]
fn look_back(statuses: &mut [u64], tile: usize) -> u32 {
    let lane = warp::lane();
    let (mut end, mut sum) = (tile, 0);
    loop {
        let mut status = PREFIX;
        if lane < end {
            status = statuses.atomic_load(end - 1 - lane);
            while status == 0 {
                status = statuses.atomic_load(end - 1 - lane);
            }
        }
        let prefixes = warp::ballot(status & PREFIX != 0);
        sum += warp::sum(if lane <= prefixes.trailing_zeros() as usize { status as u32 } else { 0 });
        if prefixes != 0 {
            return sum;
        }
        end -= warp::SIZE;
    }
}

/// `state` starts as zeros: a status for each tile, and then a counter that deals the tiles out in the order in which
/// blocks start. The length of `x` is a multiple of `TILE`.
#[kernel(block = THREADS)]
fn scan(x: &[u32], state: &mut [u64], y: &mut [u32]) {
    let mut ticket = shared::array::<u32>(1);
    let mut before_tile = shared::array::<u32>(1);
    let mut warp_sums = shared::array::<u32>(THREADS / warp::SIZE);
    let (t, lane) = (thread::idx().x, warp::lane());
    if t == 0 {
        ticket[0] = state.atomic_add(grid::dim().x, 1) as u32;
    }
    block::sync();
    let tile = ticket[0] as usize;
    let first = tile * TILE + t * ITEMS;
    let mut items = x.load::<ITEMS>(first);
    for k in 1..ITEMS {
        items[k] += items[k - 1];
    }
    let mut running = items[ITEMS - 1];
    for distance in [1, 2, 4, 8, 16] {
        let below = warp::shuffle_up(running, distance);
        if lane >= distance {
            running += below;
        }
    }
    if lane == warp::SIZE - 1 {
        warp_sums[t / warp::SIZE] = running;
    }
    block::sync();
    if t < warp::SIZE {
        let total: u32 = warp_sums.iter().sum();
        if t == 0 {
            state.atomic_store(tile, OWN_SUM | total as u64);
        }
        let before = look_back(state, tile);
        if t == 0 {
            state.atomic_store(tile, PREFIX | (before + total) as u64);
            before_tile[0] = before;
        }
    }
    block::sync();
    let before_warp: u32 = warp_sums[..t / warp::SIZE].iter().sum();
    let before = before_tile[0] + before_warp + running - items[ITEMS - 1];
    y.store(first, items.map(|item| item + before));
}

fn run(bench: &Bench) -> Result<Outcome> {
    let tiles = bench.size(1 << 14, 3);
    let n = tiles * TILE;
    let x = bench.generate(n, |rng, _| rng.u32(..16))?;
    let zeros = bench.device.zeros::<u64>(tiles + 1)?;
    let state = RefCell::new(bench.device.zeros::<u64>(tiles + 1)?);
    let expected = LazyCell::new(|| {
        let mut sums = x.host.clone();
        (1..n).for_each(|i| sums[i] += sums[i - 1]);
        sums
    });
    let twin = Call::new("scan", tiles * THREADS, [Pointer(&x.device), Pointer(&state), Output]);
    bench
        .contest(&bench.device.zeros(n)?, twin)
        .before_each(&|| bench.device.copy(&zeros, &mut *state.borrow_mut()))
        .run(|y, go| go(scan(&x.device, &mut *state.borrow_mut(), y).grid(tiles)), |i| expected[i])
}
