//! One level of a breadth-first search: marks the frontier's unvisited neighbours in a bitmap.

use super::harness::{Argument::*, Bench, Call, Graph, Outcome, Pair};
use crate::Result;
use std::cell::LazyCell;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "bfs", cuda: include_str!("bfs.cu"), run };

const UNVISITED: u32 = u32::MAX;

#[kernel(block = 256)]
fn bfs(starts: &[u32], targets: &[u32], frontier: &[u32], levels: &[u32], next: &mut [u32]) {
    let i = thread::global_idx().x;
    if i >= frontier.len() {
        return;
    }
    let vertex = frontier[i] as usize;
    for &target in &targets[starts[vertex] as usize..starts[vertex + 1] as usize] {
        if levels[target as usize] == UNVISITED {
            next.atomic_or(target as usize / 32, 1 << (target % 32));
        }
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let vertices: usize = bench.size(4_000_000, 900);
    let (n, words) = (vertices / 3, vertices.div_ceil(32));
    let graph = Graph::random(bench, vertices, 7.0)?;
    let frontier = bench.generate(n, |rng, i| 3 * i as u32 + rng.u32(..3))?;
    let levels = bench.generate(vertices, |rng, vertex| match frontier.host.get(vertex / 3) {
        Some(member) if *member as usize == vertex => 5,
        _ if rng.bool() => rng.u32(..5),
        _ => UNVISITED,
    })?;
    let expected = LazyCell::new(|| {
        let mut next = vec![0u32; words];
        for (_, target) in frontier.host.iter().flat_map(|vertex| graph.edges(*vertex as usize)) {
            next[target / 32] |= u32::from(levels.host[target] == UNVISITED) << (target % 32);
        }
        next
    });
    let (starts, targets) = (&graph.starts.device, &graph.targets.device);
    let twin = Call::new(
        "bfs",
        n,
        [Pointer(starts), Pointer(targets), Pointer(&frontier.device), Pointer(&levels.device), Output, Int(n)],
    );
    bench.contest(&bench.device.zeros(words)?, twin).run(
        |next, go| go(bfs(starts, targets, &frontier.device, &levels.device, next).threads(n)),
        |word| expected[word],
    )
}
