//! Launches in which checks only just pass or fail, and whose slices may lie at any address.

use super::Random;
use super::builder::TestLaunch;
use super::comparison::FUEL;
use super::interpreter::{Interpreter, ThreadPosition, numbers_in};
use crate::compile::ir::{Kernel, ParameterSource, Type, VarId, WIDEST_ACCESS};
use std::collections::HashMap;

/// Every thread of a small launch. For a large launch, the threads at the corners and a few more.
fn threads(kernel: &Kernel, launch: &TestLaunch, random: &mut Random) -> Vec<ThreadPosition> {
    let mut along = |len: u32| match len {
        ..=4 => (0..len).collect(),
        _ => vec![0, 1, 2 + random.below(len as usize - 3) as u32, len - 1],
    };
    let (blocks, xs, ys) = (along(launch.grid[0]), along(kernel.block[0]), along(kernel.block[1]));
    let in_block: Vec<[u32; 3]> = xs.iter().flat_map(|x| ys.iter().map(|y| [*x, *y, 0])).collect();
    blocks
        .iter()
        .flat_map(|x| in_block.iter().map(|thread| ThreadPosition { block: [*x, 0, 0], thread: *thread }))
        .collect()
}

/// A launch of one block, with random arguments and endless slices. In half of the launches some slices are misaligned.
pub fn random_arguments(kernel: &Kernel, is_large: bool, random: &mut Random) -> TestLaunch {
    let edges = [0, 1 << 15, 1 << 16, 1 << 30, 1 << 31, 1 << 31, 1 << 32, 1 << 32, 1 << 63];
    let number = |random: &mut Random| match is_large && random.one_in(2) {
        true => (random.pick(&edges) + random.word() % 5).wrapping_sub(2),
        false => random.word() % 20,
    };
    let mut launch = TestLaunch { contents: random.word(), ..TestLaunch::one_block(&[]) };
    let is_aligned = random.one_in(2);
    for (position, parameter) in kernel.parameters.iter().enumerate() {
        let ty = &kernel.variable(parameter.var).ty;
        launch.words.push(match (parameter.source, ty) {
            (_, Type::Pointer(..)) if is_aligned || random.one_in(2) => 0,
            (_, Type::Pointer(element, _)) => (random.below(WIDEST_ACCESS) * element.align() % WIDEST_ACCESS) as u64,
            (ParameterSource::Value(_), _) => number(random),
            _ => u64::MAX,
        });
        if let Type::Struct(_) = ty {
            let mut bytes = vec![0; ty.size()];
            for (offset, ty) in numbers_in(ty) {
                bytes[offset..][..ty.size()].copy_from_slice(&number(random).to_le_bytes()[..ty.size()]);
            }
            launch.structs.insert(position, bytes);
        }
    }
    launch
}

/// Makes each slice just long enough for `threads`, or now and then a little longer. One slice may be too short:
/// mostly by one element, but also by half, or altogether.
pub fn fit_lengths(kernel: &Kernel, launch: &mut TestLaunch, threads: &[ThreadPosition], random: &mut Random) {
    let mut greatest: HashMap<VarId, i128> = HashMap::new();
    for thread in threads {
        let mut interpreter = Interpreter::new(kernel, launch, *thread, false);
        interpreter.run(FUEL);
        for (len, index) in interpreter.greatest {
            greatest.entry(len).and_modify(|most| *most = index.max(*most)).or_insert(index);
        }
    }
    let short = random.below(greatest.len() * 4 / 3 + 1);
    let spare = random.pick(&[0, 0, 0, 0, 8]);
    let used =
        kernel.parameters.iter().zip(&mut launch.words).filter_map(|(it, word)| Some((*greatest.get(&it.var)?, word)));
    for (position, (index, word)) in used.enumerate() {
        let index = index as u64;
        *word = match position == short {
            true => random.pick(&[index, index, index, index, index / 2, index.min(8), 0]),
            false => index.saturating_add(1 + spare),
        };
    }
}

/// A launch, and the threads to which its lengths are fitted.
pub fn launch_on_the_boundary(kernel: &Kernel, random: &mut Random) -> (TestLaunch, Vec<ThreadPosition>) {
    let is_large = random.one_in(3);
    let mut launch = random_arguments(kernel, is_large, random);
    let past_32_bits = (1u64 << 32) / u64::from(kernel.block[0]) + random.word() % 2;
    let blocks = if is_large { random.pick(&[2, past_32_bits / 2, past_32_bits]) } else { 1 + random.word() % 3 };
    launch.grid[0] = blocks.min(i32::MAX as u64) as u32;
    let threads = threads(kernel, &launch, random);
    fit_lengths(kernel, &mut launch, &threads, random);
    (launch, threads)
}
