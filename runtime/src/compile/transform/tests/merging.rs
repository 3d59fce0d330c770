//! A real thread of a merged kernel writes what the user's threads for which it stands would.

use super::builder::{KernelBuilder, Slice, TestLaunch};
use super::comparison::{difference, thread_at};
use super::interpreter::ThreadPosition;
use super::launches::{fit_lengths, random_arguments};
use super::patterns::has;
use super::soundness::assert_reached;
use super::{Random, seeds};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::Scalar::*;
use crate::compile::ir::*;
use crate::compile::merge;
use crate::compile::prove::survey::survey;
use crate::compile::prove::{Proof, Prover};
use crate::compile::simplify::simplify;
use crate::compile::transform::{narrow, variant};

/// The positions of the arguments. Columns outside `START..END` do nothing, and the others move an index.
const START: usize = 0;
const END: usize = 1;
const PITCH: usize = 2;
const OFFSET: usize = 3;
const WRAPPING_OFFSET: usize = 4;

struct Elementwise {
    builder: KernelBuilder,
    random: Random,
    arguments: [Expr; 5],
    ty: Scalar,
    column: Expr,
    /// The numbers from which the results are computed.
    values: Vec<Expr>,
}

fn kernel(seed: u64) -> Kernel {
    let mut random = Random::new(seed);
    let mut builder = KernelBuilder::new(random.pick(&[[8, 1, 1], [32, 1, 1], [12, 1, 1], [16, 2, 1], [6, 1, 1]]));
    let arguments = [U64, U64, U64, U64, U32].map(|ty| builder.parameter(ty, ParameterSource::Value));
    let ty = random.pick(&[U8, U16, U32, I32, U64, F16, Bf16, Bf16]);
    let values = vec![builder.parameter(ty, ParameterSource::Value)];
    let column = builder.declare(builder.global_index());
    let mut this = Elementwise { builder, random, arguments, ty, column, values };
    if this.random.one_in(3) {
        this.builder.when(this.column.binary(Lt, &this.arguments[START]), vec![Stmt::Return]);
    }
    let is_inside = this.column.binary(Lt, &this.arguments[END]);
    match this.random.below(5) {
        0 => this.body(),
        1 | 2 => {
            this.builder.when(is_inside.not(), vec![Stmt::Return]);
            this.body();
        }
        _ => {
            let then = this.nested(Elementwise::body);
            this.builder.when(is_inside, then);
        }
    }
    this.builder.finish()
}

impl Elementwise {
    fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let (outer, values) = (std::mem::take(&mut self.builder.kernel.body), self.values.clone());
        fill(self);
        self.values = values;
        std::mem::replace(&mut self.builder.kernel.body, outer)
    }

    fn index(&mut self) -> Expr {
        let [block, thread] = [Special::BlockIdx, Special::ThreadIdx].map(|it| Expr::special(it, 1).cast(U64));
        let row = block.binary(Mul, &Expr::usize(self.builder.kernel.block[1] as usize)).binary(Add, &thread);
        let wrapping = self.column.cast(U32).binary(Add, &self.arguments[WRAPPING_OFFSET]).cast(U64);
        let index = match self.random.below(8) {
            0 => self.column.binary(Add, &self.arguments[OFFSET]),
            1 => wrapping,
            2 => wrapping.binary(Add, &self.arguments[OFFSET]),
            3 => row.binary(Mul, &self.arguments[PITCH]).binary(Add, &self.column),
            _ => self.column.clone(),
        };
        self.builder.declare(index)
    }

    fn load(&mut self, slice: &Slice, index: &Expr) {
        let value = self.builder.load(slice, index);
        self.values.push(self.builder.declare(value));
    }

    fn value(&mut self, depth: usize) -> Expr {
        match self.random.below(6) {
            0 if self.ty.is_integer() => {
                let register = self.random.pick(&[Special::ThreadIdx, Special::BlockIdx, Special::GridDim]);
                Expr::special(register, 0).cast(self.ty)
            }
            1.. if depth > 0 => {
                self.value(depth - 1).binary(self.random.pick(&[Add, Sub, Mul]), &self.value(depth - 1))
            }
            1..=3 => self.values[self.values.len() - 1].clone(),
            _ => self.random.pick(&self.values),
        }
    }

    /// A condition that differs from lane to lane, or that the guard has decided.
    fn condition(&mut self) -> Expr {
        match self.random.below(3) {
            0 => self.column.binary(Rem, &Expr::usize(3)).binary(Eq, &Expr::usize(0)),
            1 => self.column.binary(Lt, &self.arguments[END]),
            _ => self.value(0).binary(Lt, &self.value(0)),
        }
    }

    fn input(&mut self) {
        let (slice, index) = (self.builder.slice(self.ty, Space::ReadOnly), self.index());
        match self.random.below(10) {
            0 => self.load(&slice, &Expr::usize(0)),
            // A look-up, which the proof may show to be a run after all.
            1 | 2 => {
                let keys = self.builder.slice(U8, Space::ReadOnly);
                let key = self.builder.load(&keys, &index).cast(U64);
                let key = self.builder.declare(key);
                let is_inside = self.column.binary(Lt, &self.arguments[END]);
                let condition = if self.random.one_in(4) { self.condition() } else { is_inside };
                self.builder.when(condition, vec![Stmt::Assign { place: key.clone(), value: index }]);
                self.load(&slice, &key);
            }
            3 => {
                let is_inside = self.column.binary(Add, &Expr::usize(3)).binary(Lt, &self.arguments[END]);
                let then = self.nested(|this| this.load(&slice, &index));
                self.builder.when(is_inside, then);
            }
            _ => self.load(&slice, &index),
        }
    }

    fn body(&mut self) {
        (0..=self.random.below(2)).for_each(|_| self.input());
        let (output, index) = (self.builder.slice(self.ty, Space::Global), self.index());
        let store = |this: &mut Self| {
            let value = this.value(2);
            this.builder.store(&output, &index, value);
        };
        for _ in 0..=self.random.below(2) {
            match self.random.below(12) {
                0..=2 => self.load(&output, &index),
                3 => {
                    store(self);
                    self.load(&output, &index);
                }
                4 => {
                    let condition = self.condition();
                    self.builder.when(condition, vec![Stmt::Return]);
                }
                // A race, which the merged threads could not run in any order of the user's threads.
                5 => self.load(&output, &index.binary(Add, &Expr::usize(8))),
                _ => {}
            }
        }
        if self.random.one_in(3) {
            let (condition, then) = (self.condition(), self.nested(store));
            let otherwise = if self.random.one_in(2) { self.nested(store) } else { Vec::new() };
            self.builder.push(Stmt::If { condition, then, otherwise });
        } else {
            store(self);
        }
    }
}

/// A launch that is large enough to merge, and its threads near each guard, each end and the point where 32 bits wrap.
fn launch(kernel: &Kernel, random: &mut Random) -> (TestLaunch, Vec<ThreadPosition>) {
    let mut launch = random_arguments(kernel, false, random);
    let blocks = merge::LEAST_THREADS / kernel.block[0] as usize + 1 + random.below(8);
    launch.grid = [blocks as u32, random.pick(&[1, 1, 3]), 1];
    let (columns, unit) = (blocks as u64 * u64::from(kernel.block[0]), random.pick(&[8, 8, 1]));
    let wraps_at = 64 + random.word() % 8 * unit;
    launch.words[END] = columns + 2 - random.word() % 40;
    launch.words[PITCH] = columns.next_multiple_of(8) + random.word() % 3 * unit;
    launch.words[OFFSET] = wraps_at % 8 + random.pick(&[0, 0, unit]);
    launch.words[WRAPPING_OFFSET] = (1 << 32) - wraps_at;

    let edges = [1, launch.words[START], launch.words[END], wraps_at, columns];
    let near = edges.into_iter().flat_map(|edge| [edge.saturating_sub(1), edge]).filter(|column| *column < columns);
    let rows = [[0, 0], [launch.grid[1] - 1, kernel.block[1] - 1]];
    let threads = Vec::from_iter(near.flat_map(|column| rows.map(|row| thread_at(kernel, column, row))));
    // The prover cannot always tell that a length is just enough.
    if random.one_in(2) {
        fit_lengths(kernel, &mut launch, &threads, random);
    }
    (launch, threads)
}

#[test]
fn a_real_thread_writes_what_its_lanes_would() {
    let (mut merged, mut packed) = (0, 0);
    for seed in seeds() {
        let (kernel, mut random) = (kernel(seed), Random::new(!seed));
        let simplified = simplify(&kernel);
        let (prover, (_, claims)) = (Prover::new(&simplified), survey(&simplified));
        let for_a_launch = |round| {
            let (launch, threads) = launch(&kernel, &mut random);
            let variant = variant(&simplified, &claims, &launch.prove(&prover));
            assert_eq!(difference(&kernel, &variant, &launch, &threads), None, "seed {seed}, round {round}");
            variant
        };
        let variants = Vec::from_iter((0..6).map(for_a_launch));
        merged += usize::from(variants.iter().any(|variant| variant.lanes > 1));
        packed += usize::from(variants.iter().any(|variant| has(variant, OptimizationKind::PackedHalves)));
        let with_all_checks = variant(&simplified, &claims, &Proof::NOTHING);
        assert_eq!((with_all_checks.lanes, with_all_checks.optimizations), (1, Vec::new()), "seed {seed}");
    }
    assert_reached("merged threads", merged, seeds().count(), 4);
    assert_reached("packed halves", packed, seeds().count(), 12);
}

/// A launch asks that the runs line up only for the sake of speed. The merged kernel has its own tests for that.
#[test]
fn runs_that_do_not_line_up_are_done_lane_by_lane() {
    let mut merged = 0;
    for seed in seeds() {
        let (kernel, mut random) = (kernel(seed), Random::new(seed));
        let (prover, (_, claims)) = (Prover::new(&kernel), survey(&kernel));
        let mut is_merged = false;
        for round in 0..4 {
            let (mut launch, threads) = launch(&kernel, &mut random);
            for (parameter, word) in kernel.parameters.iter().zip(&mut launch.words) {
                *word = if kernel.place(parameter.var).is_pointer() { 0 } else { *word };
            }
            let proof = launch.prove(&prover);
            let mut variant = narrow::variant(&kernel, &|claim| claims.holds(claim, &proof));
            let Some(plan) = merge::plan(&variant) else { continue };
            merge::rewrite(&mut variant, plan);
            assert_eq!(difference(&kernel, &variant, &launch, &threads), None, "seed {seed}, round {round}");
            is_merged = true;
        }
        merged += usize::from(is_merged);
    }
    assert_reached("merged threads", merged, seeds().count(), 4);
}
