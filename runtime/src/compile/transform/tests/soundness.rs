//! In each thread, the variant for a launch's proof has the same effects and faults as the kernel as written.

use super::builder::{TestLaunch, checks_in};
use super::interpreter::{Ending, Interpreter, ThreadPosition};
use super::{Random, generator};
use crate::compile::ir::{Kernel, ParameterSource, VarId};
use crate::compile::prove::survey::survey;
use crate::compile::prove::{Proof, Prover};
use crate::compile::simplify::simplify;
use crate::compile::transform::{apply, variant};
use std::collections::HashMap;

const FUEL: usize = 400;

/// `WARPSMITH_TEST_KERNELS` asks for a longer search.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("WARPSMITH_TEST_KERNELS").map_or(100, |count| count.parse().expect("a number of kernels"))
}

/// Every thread of a small launch. For a large launch, the threads at the corners and a few more.
fn threads(kernel: &Kernel, launch: &TestLaunch, random: &mut Random) -> Vec<ThreadPosition> {
    let mut along = |len: u32| match len {
        ..=4 => (0..len).collect(),
        _ => vec![0, 1, random.below(len as usize) as u32, len - 1],
    };
    let (blocks, xs, ys) = (along(launch.grid[0]), along(kernel.block[0]), along(kernel.block[1]));
    let in_block: Vec<[u32; 3]> = xs.iter().flat_map(|x| ys.iter().map(|y| [*x, *y, 0])).collect();
    blocks
        .iter()
        .flat_map(|x| in_block.iter().map(|thread| ThreadPosition { block: [*x, 0, 0], thread: *thread }))
        .collect()
}

/// A launch and its threads. Each slice is just long enough for those threads, except that one slice may be one element
/// short.
fn launch_on_the_boundary(kernel: &Kernel, random: &mut Random) -> (TestLaunch, Vec<ThreadPosition>) {
    let is_large = random.one_in(3);
    let edges = [0, 1 << 15, 1 << 16, 1 << 30, 1 << 31, 1 << 31, 1 << 32, 1 << 32, 1 << 63];
    let word = |parameter: &crate::compile::ir::Parameter| match parameter.source {
        ParameterSource::Value(_) if is_large && random.one_in(2) => {
            (random.pick(&edges) + random.word() % 5).wrapping_sub(2)
        }
        ParameterSource::Value(_) => random.word() % 20,
        _ => u64::MAX,
    };
    let words = kernel.parameters.iter().map(word).collect();
    let past_32_bits = (1u64 << 32) / u64::from(kernel.block[0]) + random.word() % 2;
    let blocks = if is_large { random.pick(&[2, past_32_bits / 2, past_32_bits]) } else { 1 + random.word() % 3 };
    let mut launch = TestLaunch { grid: [blocks.min(i32::MAX as u64) as u32, 1, 1], words };

    let threads = threads(kernel, &launch, random);
    let mut greatest: HashMap<VarId, i128> = HashMap::new();
    for thread in &threads {
        let mut interpreter = Interpreter::new(kernel, &launch, *thread, false);
        interpreter.run(FUEL);
        for (len, index) in interpreter.greatest {
            greatest.entry(len).and_modify(|most| *most = index.max(*most)).or_insert(index);
        }
    }
    let one_short = random.below(greatest.len() + 1);
    let used =
        kernel.parameters.iter().zip(&mut launch.words).filter_map(|(it, word)| Some((greatest.get(&it.var)?, word)));
    for (position, (index, word)) in used.enumerate() {
        *word = (*index as u64).saturating_add((position != one_short).into());
    }
    (launch, threads)
}

/// Describes the first thread that behaves differently in `variant` than in `kernel`, if there is one.
fn difference(kernel: &Kernel, variant: &Kernel, launch: &TestLaunch, threads: &[ThreadPosition]) -> Option<String> {
    threads.iter().find_map(|thread| {
        let expected = Interpreter::new(kernel, launch, *thread, false).run(FUEL);
        let mut interpreter = Interpreter::new(variant, launch, *thread, true);
        let mut found = interpreter.run(4 * FUEL);
        if found.end == Ending::TooLong {
            // A faulted thread may run a "short" loop to its end, which can take more fuel than the test gives.
            let is_replay_due = interpreter.is_flagged() && matches!(expected.end, Ending::Fault(..));
            found.end =
                if is_replay_due { expected.end.clone() } else { interpreter.pending.unwrap_or(Ending::TooLong) };
        }
        let agrees = match expected.end {
            Ending::TooLong => {
                found.effects.starts_with(&expected.effects) && !matches!(found.end, Ending::Undefined(_))
            }
            _ => found == expected,
        };
        (!agrees).then(|| format!("{thread:?} of {launch:?} gives {found:?} and not {expected:?}"))
    })
}

#[test]
fn a_variant_gives_the_results_and_faults_of_the_kernel() {
    let (mut checks, mut checks_left, mut narrowed) = (0, 0, 0);
    for seed in seeds() {
        let (kernel, mut random) = (generator::kernel(seed), Random::new(!seed));
        let simplified = simplify(&kernel);
        let (prover, (_, claims)) = (Prover::new(&simplified), survey(&simplified));
        let mut previous = Proof::NOTHING;
        for round in 0..5 {
            let (launch, threads) = launch_on_the_boundary(&kernel, &mut random);
            let own = launch.prove(&prover);
            let proof = if round % 4 == 0 { own.meet(&previous) } else { own.clone() };
            assert!(own.implies(&proof));
            let variant = variant(&simplified, &claims, &proof);
            assert_eq!(difference(&kernel, &variant, &launch, &threads), None, "seed {seed}, round {round}");
            checks += checks_in(&kernel);
            checks_left += checks_in(&variant);
            narrowed += kernel.variables.iter().zip(&variant.variables).filter(|(old, new)| old.ty != new.ty).count();
            previous = own;
        }
    }
    assert!(2 * checks_left < checks && 2 * narrowed > checks, "{checks_left} of {checks} left, {narrowed} narrowed");
}

/// The proof for slices that are one element longer is what a prover with an off-by-one error would give.
#[test]
fn an_off_by_one_is_found() {
    let is_found = |seed: &u64| {
        let kernel = generator::kernel(*seed);
        let (launch, threads) = launch_on_the_boundary(&kernel, &mut Random::new(!seed));
        let mut longer = launch.clone();
        for (parameter, word) in kernel.parameters.iter().zip(&mut longer.words) {
            *word = word.saturating_add(matches!(parameter.source, ParameterSource::Length(_)).into());
        }
        difference(&kernel, &apply(&kernel, &longer.prove(&Prover::new(&kernel))), &launch, &threads).is_some()
    };
    let found = (0..50).filter(is_found).count();
    assert!(found >= 10, "only {found} of 50 kernels show it");
}

#[test]
fn a_proof_depends_only_on_the_parameters_that_it_reads() {
    for seed in 0..30 {
        let (kernel, mut random) = (generator::kernel(seed), Random::new(!seed));
        let (prover, (launch, _)) = (Prover::new(&kernel), launch_on_the_boundary(&kernel, &mut random));
        let mut other = launch.clone();
        (0..other.words.len())
            .filter(|index| !prover.reads(*index))
            .for_each(|index| other.words[index] = random.word());
        assert_eq!(launch.prove(&prover), other.prove(&prover), "seed {seed}");
    }
}
