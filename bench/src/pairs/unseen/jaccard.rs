//! The share of neighbours that the two ends of each edge have in common, by a merge of their sorted lists.

use crate::Result;
use crate::pairs::harness::{Argument::*, Bench, Call, Graph, Outcome, Pair};
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "jaccard", cuda: include_str!("jaccard.cu"), run };

#[kernel(block = 256, fma)]
fn jaccard(starts: &[u32], sources: &[u32], targets: &[u32], similarity: &mut [f32]) {
    let edge = thread::global_idx().x;
    if edge >= targets.len() {
        return;
    }
    let (u, v) = (sources[edge] as usize, targets[edge] as usize);
    let (mut i, i_end) = (starts[u], starts[u + 1]);
    let (mut j, j_end) = (starts[v], starts[v + 1]);
    let degrees = (i_end - i) + (j_end - j);
    let mut common = 0u32;
    while i < i_end && j < j_end {
        let (a, b) = (targets[i as usize], targets[j as usize]);
        if a == b {
            common += 1;
        }
        if a <= b {
            i += 1;
        }
        if b <= a {
            j += 1;
        }
    }
    similarity[edge] = common as f32 / (degrees - common) as f32;
}

fn run(bench: &Bench) -> Result<Outcome> {
    let vertices = bench.size(1 << 20, 70);
    let graph = Graph::random(bench, vertices, 10.0)?;
    let edges = graph.targets.device.len();
    let sources = bench
        .build(edges, |_| (0..vertices).flat_map(|vertex| graph.edges(vertex).map(move |_| vertex as u32)).collect())?;
    let expected = |edge: usize| {
        let [ours, mut theirs] = [sources.host[edge], graph.targets.host[edge]]
            .map(|vertex| Vec::from_iter(graph.edges(vertex as usize).map(|(_, target)| target)));
        // A neighbour can be listed twice, and each listing matches only once.
        let mut common = 0;
        for neighbour in &ours {
            if let Some(position) = theirs.iter().position(|it| it == neighbour) {
                theirs.swap_remove(position);
                common += 1;
            }
        }
        common as f32 / (ours.len() + theirs.len()) as f32
    };
    let (starts, sources, targets) = (&graph.starts.device, &sources.device, &graph.targets.device);
    let twin = Call::new("jaccard", edges, [Pointer(starts), Pointer(sources), Pointer(targets), Output, Int(edges)]);
    bench
        .contest(&bench.device.zeros(edges)?, twin)
        .tolerance(1e-6)
        .run(|similarity, go| go(jaccard(starts, sources, targets, similarity).threads(edges)), expected)
}
