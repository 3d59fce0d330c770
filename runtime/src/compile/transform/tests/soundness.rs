//! In each thread, the variant for a launch's proof has the same effects and faults as the kernel as written.

use super::builder::checks_in;
use super::comparison::difference;
use super::launches::launch_on_the_boundary;
use super::patterns::{PATTERNS, Pattern};
use super::{Random, generator, seeds};
use crate::compile::ir::{Kernel, ParameterSource};
use crate::compile::prove::survey::survey;
use crate::compile::prove::{Proof, Prover};
use crate::compile::simplify::simplify;
use crate::compile::transform::{apply, variant};

/// The variants of `kernel` for some launches, each of which has been compared with the kernel.
pub fn compared_variants(kernel: &Kernel, seed: u64) -> Vec<Kernel> {
    let (simplified, mut random) = (simplify(kernel), Random::new(!seed));
    let (prover, (_, claims)) = (Prover::new(&simplified), survey(&simplified));
    let mut previous = None;
    let for_a_launch = |round| {
        let (launch, threads) = launch_on_the_boundary(kernel, &mut random);
        let own = launch.prove(&prover);
        let earlier = previous.replace(own.clone()).filter(|_| round == 4);
        let proof = earlier.map_or(own.clone(), |earlier| own.meet(&earlier));
        assert!(own.implies(&proof));
        let variant = variant(&simplified, &claims, &proof);
        assert_eq!(difference(kernel, &variant, &launch, &threads), None, "seed {seed}, round {round}");
        variant
    };
    (0..5).map(for_a_launch).collect()
}

/// Requires that at least one in `share` of `all` kernels had a transform.
pub fn assert_reached(transform: &str, kernels: usize, all: usize, share: usize) {
    println!("{transform}: {kernels} of {all} kernels");
    assert!(kernels * share >= all, "only {kernels} of {all} kernels have {transform}");
}

#[test]
fn a_variant_gives_the_results_and_faults_of_the_kernel() {
    let (mut checks, mut checks_left, mut narrowed) = (0, 0, 0);
    let mut reached = PATTERNS.map(|_| 0);
    for seed in seeds() {
        let kernel = generator::kernel(seed);
        let variants = compared_variants(&kernel, seed);
        for variant in &variants {
            checks += checks_in(&kernel);
            checks_left += checks_in(variant);
            narrowed += kernel.variables.iter().zip(&variant.variables).filter(|(old, new)| old.ty != new.ty).count();
        }
        for (pattern, kernels) in PATTERNS.iter().zip(&mut reached) {
            *kernels += usize::from(variants.iter().any(pattern.is_applied));
        }
    }
    assert!(
        3 * checks_left < 2 * checks && 3 * narrowed > checks,
        "{checks_left} of {checks} left, {narrowed} narrowed"
    );
    PATTERNS
        .iter()
        .zip(reached)
        .for_each(|(pattern, kernels)| assert_reached(pattern.transform, kernels, seeds().count(), 25));
}

/// Each transform gets small kernels of its own, in which no earlier fault keeps the threads from its pattern.
#[test]
fn each_transform_keeps_the_results_and_faults_of_its_pattern() {
    let seeds = 0..seeds().end / 2;
    for pattern in &PATTERNS {
        let is_applied = |seed: &u64| compared_variants(&pattern.kernel(*seed), *seed).iter().any(pattern.is_applied);
        println!("trying {}", pattern.transform);
        assert_reached(pattern.transform, seeds.clone().filter(is_applied).count(), seeds.clone().count(), 4);
    }
}

#[test]
fn the_variant_with_all_checks_has_no_transform() {
    for seed in seeds() {
        let kernel = generator::kernel(seed);
        let variant = apply(&kernel, &Proof::NOTHING);
        let applied = PATTERNS.iter().find(|pattern| (pattern.is_applied)(&variant));
        assert_eq!(applied.map(|Pattern { transform, .. }| transform), None, "seed {seed}");
        assert_eq!(variant.optimizations, [], "seed {seed}");
        let (launch, threads) = launch_on_the_boundary(&kernel, &mut Random::new(!seed));
        assert_eq!(difference(&kernel, &variant, &launch, &threads), None, "seed {seed}");
    }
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
