//! Moves each vertex of a mesh by a blend of the transforms of four bones.

use crate::Result;
use crate::pairs::harness::{Argument::*, Bench, Call, Float4, Outcome, Pair};
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "skinning", cuda: include_str!("skinning.cu"), run };

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C, align(16))]
struct Vertex {
    position: [f32; 3],
    bones: [u8; 4],
    weights: [f32; 4],
}

/// An affine transform, whose last column is the translation.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C, align(16))]
struct Bone {
    rows: [[f32; 4]; 3],
}

#[device]
impl Bone {
    fn apply(&self, point: [f32; 3]) -> [f32; 3] {
        self.rows.map(|row| row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3])
    }
}

#[kernel(block = 256, fma)]
fn skinning(vertices: &[Vertex], skeleton: &[Bone], posed: &mut [Float4]) {
    let i = thread::global_idx().x;
    if i < vertices.len() {
        let vertex = vertices[i];
        let mut sum = Float4 { x: 0.0, y: 0.0, z: 0.0, w: 1.0 };
        for (&bone, &weight) in vertex.bones.iter().zip(&vertex.weights) {
            let [x, y, z] = skeleton[bone as usize].apply(vertex.position);
            sum.x += weight * x;
            sum.y += weight * y;
            sum.z += weight * z;
        }
        posed[i] = sum;
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (n, bones) = (bench.size(1 << 23, 600), 200);
    let skeleton =
        bench.generate(bones, |rng, _| Bone { rows: [(); 3].map(|()| [(); 4].map(|()| rng.f32() - 0.5)) })?;
    // Vertices that are close together hang on the same few bones.
    let vertices = bench.generate(n, |rng, i| {
        let weights = [(); 4].map(|()| 0.01 + rng.f32());
        Vertex {
            position: [(); 3].map(|()| rng.f32()),
            bones: [(); 4].map(|()| ((i / 500 + rng.usize(..6)) % bones) as u8),
            weights: weights.map(|weight| weight / weights.iter().sum::<f32>()),
        }
    })?;
    let expected = |i: usize| {
        let Vertex { position: [x, y, z], bones, weights } = vertices.host[i];
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let rows = bones.map(|bone| skeleton.host[usize::from(bone)].rows[axis]);
            rows.iter().zip(weights).map(|([a, b, c, d], weight)| weight * (a * x + b * y + c * z + d)).sum()
        });
        Float4 { x, y, z, w: 1.0 }
    };
    let twin = Call::new("skinning", n, [Pointer(&vertices.device), Pointer(&skeleton.device), Output, Int(n)]);
    bench
        .contest(&bench.device.zeros(n)?, twin)
        .tolerance(1e-5)
        .run(|posed, go| go(skinning(&vertices.device, &skeleton.device, posed).threads(n)), expected)
}
