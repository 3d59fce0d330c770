//! Counts the boxes that hold each point, by walking a bounding volume hierarchy with a stack.

use super::harness::{Argument::*, Bench, Call, Float4, Outcome, Pair};
use crate::Result;
use fastrand::Rng;
use std::ops::Range;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "tree", cuda: include_str!("tree.cu"), run };

/// The `left` of a node without children.
const LEAF: u32 = u32::MAX;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Node {
    min: [f32; 3],
    left: u32,
    max: [f32; 3],
    right: u32,
}

#[device]
impl Node {
    fn holds(&self, point: Float4) -> bool {
        point.x >= self.min[0]
            && point.x <= self.max[0]
            && point.y >= self.min[1]
            && point.y <= self.max[1]
            && point.z >= self.min[2]
            && point.z <= self.max[2]
    }
}

#[kernel(block = 128)]
fn tree(nodes: &[Node], root: u32, points: &[Float4], counts: &mut [u32]) {
    let i = thread::global_idx().x;
    if i >= points.len() {
        return;
    }
    let point = points[i];
    let mut stack = local::array::<u32>(32);
    stack[0] = root;
    let (mut depth, mut count) = (1, 0);
    while depth > 0 {
        depth -= 1;
        let node = nodes[stack[depth] as usize];
        if !node.holds(point) {
            continue;
        }
        if node.left == LEAF {
            count += 1;
        } else {
            stack[depth] = node.right;
            stack[depth + 1] = node.left;
            depth += 2;
        }
    }
    counts[i] = count;
}

/// A random point in the unit cube that is number `cell` along the Morton curve.
fn point_in(rng: &mut Rng, cell: usize) -> [f32; 3] {
    [0, 1, 2].map(|axis| (0..7).map(|bit| (cell >> (3 * bit + axis) & 1) << bit).sum::<usize>() as f32 + rng.f32())
}

/// Appends the subtree over a box around each of `cells`, with its root last.
fn grow(rng: &mut Rng, nodes: &mut Vec<Node>, cells: Range<usize>) -> u32 {
    let node = if cells.len() == 1 {
        let (centre, radius) = (point_in(rng, cells.start), 0.4 + 0.6 * rng.f32());
        Node { min: centre.map(|it| it - radius), left: LEAF, max: centre.map(|it| it + radius), right: LEAF }
    } else {
        let middle = cells.start.midpoint(cells.end);
        let (left, right) = (grow(rng, nodes, cells.start..middle), grow(rng, nodes, middle..cells.end));
        let (a, b) = (nodes[left as usize], nodes[right as usize]);
        let min = [0, 1, 2].map(|axis| a.min[axis].min(b.min[axis]));
        let max = [0, 1, 2].map(|axis| a.max[axis].max(b.max[axis]));
        Node { min, left, max, right }
    };
    nodes.push(node);
    nodes.len() as u32 - 1
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (leaves, n) = bench.size((1 << 18, 1 << 21), (64, 300));
    let root = 2 * leaves - 2;
    let nodes = bench.build(root + 1, |rng| {
        let mut nodes = Vec::new();
        grow(rng, &mut nodes, 0..leaves);
        nodes
    })?;
    let points = bench.generate(n, |rng, i| {
        let [x, y, z] = point_in(rng, i * leaves / n);
        Float4 { x, y, z, w: 0.0 }
    })?;
    let twin = Call::new("tree", n, [Pointer(&nodes.device), Int(root), Pointer(&points.device), Output, Int(n)]);
    bench.contest(&bench.device.zeros(n)?, twin).run(
        |counts, go| go(tree(&nodes.device, root as u32, &points.device, counts).threads(n)),
        |i| nodes.host.iter().filter(|node| node.left == LEAF && node.holds(points.host[i]).value()).count() as u32,
    )
}
