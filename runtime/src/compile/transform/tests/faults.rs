//! A thread with a deferred fault does no harm, keeps no other waiting, and ends.

use super::builder::{KernelBuilder, Slice, TestLaunch, count};
use super::interpreter::{Ending, Interpreter, ThreadPosition, Trace};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{Effects, Expr, Kernel, Meeting, Scalar, SiteId, Space, Stmt};
use crate::compile::prove::Prover;
use crate::compile::transform::apply;

const FIRST: ThreadPosition = ThreadPosition { block: [0; 3], thread: [0; 3] };

/// The variant for one thread with a slice `x` of `len` elements and a number `n`, and what that thread does.
fn run(len: u64, n: u64, fill: impl FnOnce(&mut KernelBuilder, &Slice, Expr)) -> (Kernel, Trace) {
    let mut builder = KernelBuilder::new([1, 1, 1]);
    let x = builder.slice(Scalar::U64, Space::Global);
    let number = builder.parameter(Scalar::U64, crate::compile::ir::ParameterSource::Value);
    fill(&mut builder, &x, number);
    let launch = TestLaunch::one_block(&[0, len, n]);
    let variant = apply(&builder.kernel, &launch.prove(&Prover::new(&builder.kernel)));
    let outcome = Interpreter::new(&variant, &launch, FIRST, true).run(100_000);
    (variant, outcome)
}

fn fault_at(index: i128) -> Trace {
    Trace { end: Ending::Fault(SiteId(0), vec![4, index]), effects: Vec::new() }
}

fn stops(kernel: &Kernel) -> usize {
    count(kernel, |stmt| matches!(stmt, Stmt::StopIfFaulted))
}

const ATOMIC: Effects = Effects::atomic(true, true);
const EXCHANGE: Effects = Effects::meeting(Meeting::WarpExchange);

#[test]
fn no_store_atomic_or_barrier_follows_a_fault() {
    for effect in [ATOMIC, Effects::READS_AND_WRITES, EXCHANGE] {
        let (_, outcome) = run(4, 9, |b, x, n| {
            let value = b.load(x, &n);
            b.store(x, &Expr::usize(0), value);
            b.native(effect);
        });
        assert_eq!(outcome, fault_at(9));
    }
}

#[test]
fn a_loop_that_would_run_on_for_ever_ends() {
    let (_, open) = run(4, 0, |b, x, _| {
        let i = b.declare(Expr::usize(0));
        b.while_loop(Expr::bool(true), |b| {
            b.load(x, &i);
            b.assign(&i, i.binary(Add, &Expr::usize(1)));
        });
    });
    let (_, counted) = run(4, u64::MAX, |b, x, n| b.count_to(n, |b, i| _ = b.load(x, &i)));
    let (_, nested) = run(4, 1 << 19, |b, x, n| {
        b.count_to(n, |b, i| b.count_to(Expr::usize(1000), |b, _| _ = b.load(x, &i)));
    });
    assert_eq!([open, counted, nested], [fault_at(4), fault_at(4), fault_at(4)]);
}

#[test]
fn a_limit_made_of_a_skipped_load_does_not_hold_the_thread() {
    let (_, outcome) = run(4, 9, |b, x, n| {
        let limit = b.load(x, &n).binary(Sub, &Expr::usize(1));
        let limit = b.declare(limit);
        b.count_to(limit, |_, _| ());
    });
    assert_eq!(outcome, fault_at(9));
}

#[test]
fn a_short_loop_has_no_branch_for_faults() {
    let (counted, _) = run(4, 1000, |b, x, n| b.count_to(n, |b, i| _ = b.load(x, &i)));
    let (open, outcome) = run(4, 1000, |b, x, n| {
        let i = b.declare(Expr::usize(0));
        b.while_loop(i.binary(Lt, &n), |b| {
            b.load(x, &i);
            b.assign(&i, i.binary(Add, &Expr::usize(3)));
        });
    });
    assert_eq!(outcome, fault_at(6));
    for variant in [counted, open] {
        let first_loop = variant.body.iter().find(|stmt| stmt.is_loop()).unwrap();
        assert!(!first_loop.any(&mut |stmt| matches!(stmt, Stmt::Check(_) | Stmt::StopIfFaulted)));
    }
}

#[test]
fn strips_cover_each_round_once() {
    let (_, outcome) = run(1 << 40, 0, |b, x, _| {
        let data = b.load(x, &Expr::usize(0));
        let limit = b.declare(data.binary(Mul, &data).binary(Add, &Expr::usize(9000)));
        b.count_to(limit.clone(), |b, i| b.store(x, &i, limit.clone()));
    });
    let indices: Vec<i128> = outcome.effects.iter().map(|effect| effect.1).collect();
    assert_eq!((outcome.end, indices), (Ending::Done, (0..outcome.effects[0].2).collect()));
}

#[test]
fn a_scatter_loads_ahead_but_not_past_its_last_round() {
    let mut builder = KernelBuilder::new([1, 1, 1]);
    let (keys, out) = (builder.slice(Scalar::U32, Space::ReadOnly), builder.slice(Scalar::U64, Space::Global));
    builder.count_to(keys.len.clone(), |b, i| {
        let key = b.load(&keys, &i).cast(Scalar::U64);
        let key = b.declare(key);
        b.store(&out, &key, i);
    });
    for (rounds, room) in [(0, 0), (1, 1 << 31), (3, 1 << 31), (5, 1 << 31), (40, 12), (40, u32::MAX.into())] {
        let launch = TestLaunch::one_block(&[0, rounds, 0, room]);
        let variant = apply(&builder.kernel, &launch.prove(&Prover::new(&builder.kernel)));
        let outcome = |kernel, defers| Interpreter::new(kernel, &launch, FIRST, defers).run(10_000);
        assert_eq!(outcome(&variant, true), outcome(&builder.kernel, false));
        assert_eq!(variant.variables.iter().any(|variable| variable.name == "ahead"), rounds > 0);
    }
}

#[test]
fn a_wait_ends_when_another_thread_has_faulted() {
    let wait = |len, effect| {
        run(len, 2, |b, x, n| {
            b.load(x, &n);
            let is_held = b.declare(Expr::usize(1));
            b.while_loop(is_held.binary(Ne, &Expr::usize(0)), |b| {
                let old = b.native(effect);
                b.assign(&is_held, old);
            });
            b.load(x, &Expr::usize(3));
        })
    };
    assert_eq!([ATOMIC, EXCHANGE].map(|effect| wait(3, effect).1.end), [Ending::GaveUp, Ending::GaveUp]);
    let (without_checks, _) = wait(4, ATOMIC);
    assert_eq!(count(&without_checks, |stmt| matches!(stmt, Stmt::StopIfAnotherFaulted)) + stops(&without_checks), 0);
}
