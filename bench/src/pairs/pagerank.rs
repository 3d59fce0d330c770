//! One round of PageRank, in which each page pulls its share from the pages that link to it.

use super::harness::{Argument::*, Bench, Call, Graph, Outcome, Pair};
use crate::Result;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "pagerank", cuda: include_str!("pagerank.cu"), run };

const DAMPING: f32 = 0.85;

/// The ranks have a mean of 1.
#[kernel(block = 256, fma)]
fn pagerank(starts: &[u32], sources: &[u32], out_degrees: &[u32], ranks: &[f32], next: &mut [f32]) {
    let page = thread::global_idx().x;
    if page < next.len() {
        let links = &sources[starts[page] as usize..starts[page + 1] as usize];
        let pulled: f32 = links.iter().map(|&from| ranks[from as usize] / out_degrees[from as usize] as f32).sum();
        next[page] = 1.0 - DAMPING + DAMPING * pulled;
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let n = bench.size(1_500_000, 300);
    let incoming = Graph::random(bench, n, 8.0)?;
    let degrees = bench.build(n, |_| {
        let mut degrees = vec![0u32; n];
        incoming.targets.host.iter().for_each(|from| degrees[*from as usize] += 1);
        degrees
    })?;
    let ranks = bench.generate(n, |rng, _| 0.5 + rng.f32())?;
    let (starts, sources) = (&incoming.starts.device, &incoming.targets.device);
    let twin = Call::new(
        "pagerank",
        n,
        [Pointer(starts), Pointer(sources), Pointer(&degrees.device), Pointer(&ranks.device), Output, Int(n)],
    );
    let share = |(_, from): (usize, usize)| ranks.host[from] / degrees.host[from] as f32;
    bench.contest(&bench.device.zeros(n)?, twin).tolerance(1e-4).run(
        |next, go| go(pagerank(starts, sources, &degrees.device, &ranks.device, next).threads(n)),
        |page| 1.0 - DAMPING + DAMPING * incoming.edges(page).map(share).sum::<f32>(),
    )
}
