//! Large kernels are proved too. A prover that took exponential time would never finish these tests.

use super::builder::{KernelBuilder, Slice, TestLaunch, checks_in};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{Expr, Init, Scalar, Space, Stmt, Type};
use crate::compile::prove::Prover;
use crate::compile::transform::apply;

fn checks_left(len: u64, fill: impl FnOnce(&mut KernelBuilder, &Slice)) -> usize {
    let mut builder = KernelBuilder::new([32, 1, 1]);
    let x = builder.slice(Scalar::U64, Space::Global);
    fill(&mut builder, &x);
    checks_in(&apply(&builder.kernel, &TestLaunch::one_block(&[0, len]).prove(&Prover::new(&builder.kernel))))
}

#[test]
fn a_long_chain_of_guards_and_merges() {
    let left = checks_left(2000, |b, x| {
        let at = b.declare(b.global_index());
        for _ in 0..300 {
            b.when(at.binary(Add, &Expr::usize(2)).binary(Ge, &x.len), vec![Stmt::Return]);
            let is_odd = b.load(x, &at).binary(Rem, &Expr::usize(2)).binary(Eq, &Expr::usize(1));
            let step = b.nested(|b| b.assign(&at, at.binary(Add, &Expr::usize(2))));
            b.when(is_odd, step);
            b.store(x, &at, at.clone());
        }
    });
    assert_eq!(left, 0);
}

/// Each of 500 assignments may copy any of 500 constants, and so may each copy of a copy. The work must not multiply.
#[test]
fn constants_that_are_copied_from_array_to_array() {
    let fill = |b: &mut KernelBuilder, x: &Slice| {
        let [first, second, third] = [(); 3].map(|()| {
            let array = b.variable(Type::from(Scalar::U64).array(2));
            b.push(Stmt::Let(array, Init::Zero));
            b.kernel.place(array).index(&Expr::usize(1))
        });
        for value in 0..500 {
            b.assign(&first, Expr::usize(value));
            b.assign(&second, first.clone());
            b.assign(&third, second.clone());
            b.store(x, &third, Expr::usize(0));
        }
    };
    assert_eq!(checks_left(500, fill), 0);
    assert_eq!(checks_left(499, fill), 500);
}

/// Adds `depth + 1` nested loops. The innermost adds to `total`, if given, whose value then depends on all the loops.
fn nest(b: &mut KernelBuilder, x: &Slice, depth: usize, total: Option<&Expr>) {
    let i = b.declare(Expr::usize(0));
    b.while_loop(i.binary(Lt, &x.len), |b| {
        b.store(x, &i, i.clone());
        match total {
            _ if depth > 0 => nest(b, x, depth - 1, total),
            Some(total) => b.assign(total, total.binary(Add, &i)),
            None => {}
        }
        b.assign(&i, i.binary(Add, &Expr::usize(1)));
    });
}

#[test]
fn a_deep_nest_of_loops() {
    assert_eq!(checks_left(10, |b, x| nest(b, x, 40, None)), 0);
    let left = checks_left(10, |b, x| {
        let total = b.declare(Expr::usize(0));
        nest(b, x, 40, Some(&total));
        b.store(x, &total, total.clone());
    });
    assert_eq!(left, 1);
}
