//! The Levenshtein distance between candidate pairs of words, as in a fuzzy join.

use crate::Result;
use crate::pairs::harness::{Argument::*, Bench, Call, Outcome, Pair};
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "edit_distance", cuda: include_str!("edit_distance.cu"), run };

const LONGEST: usize = 24;

#[device]
fn word<'a>(text: &'a [u8], offsets: &[u32], index: u32) -> &'a [u8] {
    &text[offsets[index as usize] as usize..offsets[index as usize + 1] as usize]
}

#[kernel(block = 128)]
fn edit_distance(text: &[u8], offsets: &[u32], candidates: &[[u32; 2]], distances: &mut [u32]) {
    let pair = thread::global_idx().x;
    if pair >= candidates.len() {
        return;
    }
    let [first, second] = candidates[pair];
    let (a, b) = (word(text, offsets, first), word(text, offsets, second));
    let mut row = [0u32; LONGEST + 1];
    for (j, cell) in row.iter_mut().enumerate().take(b.len() + 1) {
        *cell = j as u32;
    }
    for (i, &from) in a.iter().enumerate() {
        let (mut diagonal, mut left) = (i as u32, i as u32 + 1);
        row[0] = left;
        for (j, &to) in b.iter().enumerate() {
            let above = row[j + 1];
            left = (diagonal + u32::from(from != to)).min(above.min(left) + 1);
            row[j + 1] = left;
            diagonal = above;
        }
    }
    distances[pair] = row[b.len()];
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (words, n) = bench.size((1 << 18, 1 << 21), (60, 200));
    let mut rng = fastrand::Rng::with_seed(1);
    let mut ends = vec![0];
    for index in 0..words {
        ends.push(ends[index] + rng.u32(3..=LONGEST as u32));
    }
    let text = bench.generate(ends[words] as usize, |rng, _| rng.u8(b'a'..=b'h'))?;
    let offsets = bench.build(words + 1, |_| ends)?;
    let candidates = bench.generate(n, |rng, i| [(i * words / n) as u32, rng.u32(..words as u32)])?;
    let expected = |pair: usize| {
        let [a, b] = candidates.host[pair]
            .map(|index| &text.host[offsets.host[index as usize] as usize..offsets.host[index as usize + 1] as usize]);
        let mut table = [[0; LONGEST + 1]; LONGEST + 1];
        for (i, j) in (0..=a.len()).flat_map(|i| (0..=b.len()).map(move |j| (i, j))) {
            table[i][j] = if i == 0 || j == 0 {
                (i + j) as u32
            } else {
                let replace = table[i - 1][j - 1] + u32::from(a[i - 1] != b[j - 1]);
                replace.min(table[i - 1][j] + 1).min(table[i][j - 1] + 1)
            };
        }
        table[a.len()][b.len()]
    };
    let (text, offsets, candidates) = (&text.device, &offsets.device, &candidates.device);
    let twin = Call::new("edit_distance", n, [Pointer(text), Pointer(offsets), Pointer(candidates), Output, Int(n)]);
    bench
        .contest(&bench.device.zeros(n)?, twin)
        .run(|distances, go| go(edit_distance(text, offsets, candidates, distances).threads(n)), expected)
}
