//! Finds the least value in each range, by climbing a segment tree from its leaves.

use crate::Result;
use crate::pairs::harness::{Argument::*, Bench, Call, Outcome, Pair};
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "range_min", cuda: include_str!("range_min.cu"), run };

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Query {
    start: u32,
    end: u32,
}

/// Node `i` holds the lesser of nodes `2 * i` and `2 * i + 1`, and the second half holds the leaves.
#[device]
struct SegmentTree<'a> {
    nodes: &'a [u32],
}

#[device]
impl SegmentTree<'_> {
    fn least(&self, query: Query) -> u32 {
        let leaves = self.nodes.len() / 2;
        let (mut low, mut high) = (leaves + query.start as usize, leaves + query.end as usize);
        let mut least = u32::MAX;
        while low < high {
            if low % 2 == 1 {
                least = least.min(self.nodes[low]);
                low += 1;
            }
            if high % 2 == 1 {
                high -= 1;
                least = least.min(self.nodes[high]);
            }
            low /= 2;
            high /= 2;
        }
        least
    }
}

#[kernel(block = 256)]
fn range_min(nodes: &[u32], queries: &[Query], minima: &mut [u32]) {
    let tree = SegmentTree { nodes };
    let mut i = thread::global_idx().x;
    while i < queries.len() {
        minima[i] = tree.least(queries[i]);
        i += grid::threads().x;
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (leaves, n, threads) = bench.size((3_000_000, 1 << 23, 1 << 20), (300, 700, 256));
    let nodes = bench.build(2 * leaves, |rng| {
        let mut nodes = Vec::from_iter((0..2 * leaves).map(|_| rng.u32(..)));
        for node in (1..leaves).rev() {
            nodes[node] = nodes[2 * node].min(nodes[2 * node + 1]);
        }
        nodes
    })?;
    let queries = bench.generate(n, |rng, _| {
        let (start, longest) = (rng.u32(..leaves as u32), 1 << rng.u32(2..16));
        Query { start, end: (start + rng.u32(1..=longest)).min(leaves as u32) }
    })?;
    let expected = |i: usize| {
        let Query { start, end } = queries.host[i];
        nodes.host[leaves..][start as usize..end as usize].iter().copied().fold(u32::MAX, u32::min)
    };
    let arguments = [Pointer(&nodes.device), Int(leaves), Pointer(&queries.device), Output, Int(n)];
    bench
        .contest(&bench.device.zeros(n)?, Call::new("range_min", threads, arguments))
        .run(|minima, go| go(range_min(&nodes.device, &queries.device, minima).threads(threads)), expected)
}
