//! A division by the host's multiplier and shift is exact for every dividend and divisor.

use super::builder::{KernelBuilder, TestLaunch};
use super::interpreter::{Interpreter, ThreadPosition};
use super::{Random, seeds};
use crate::compile::ir::BinaryOp::{self, *};
use crate::compile::ir::Scalar::{self, *};
use crate::compile::ir::{Expr, Kernel, ParameterSource, Space};
use crate::compile::transform::division::multiply_instead;

/// A kernel that stores the result of each of `operators` for its two arguments, and divides by multiplying.
fn multiplying(ty: Scalar, operators: &[BinaryOp]) -> Kernel {
    let mut builder = KernelBuilder::new([1, 1, 1]);
    let [a, b] = [(); 2].map(|()| builder.parameter(ty, ParameterSource::Value));
    let result = builder.slice(ty, Space::Global).data.index(&Expr::usize(0));
    operators.iter().for_each(|op| builder.assign(&result, a.binary(*op, &b)));
    let mut kernel = builder.finish();
    multiply_instead(&mut kernel);
    assert_eq!(kernel.derived.len(), 2, "one multiplier and one shift serve all operators");
    kernel
}

/// The powers of two and their neighbours with either sign, small numbers, and random numbers of every length.
fn divisors(ty: Scalar, random: &mut Random) -> Vec<i128> {
    let near_powers = (0..=ty.bits()).flat_map(|power| [-1, 0, 1].map(|offset| (1i128 << power) + offset));
    let any = seeds().flat_map(|_| [(); 2]).map(|()| ty.word(random.word().into()) >> random.below(ty.bits() as usize));
    let magnitudes = near_powers.chain(1..=130).chain(any.map(i128::from));
    let fits = |divisor: &i128| *divisor != 0 && (ty.range().0..=ty.range().1).contains(divisor);
    magnitudes.flat_map(|magnitude| [magnitude, -magnitude]).filter(fits).collect()
}

/// A multiplier that is slightly off first shows beside the multiples of the divisor that are furthest from zero.
fn dividends(ty: Scalar, divisor: i128, random: &mut Random) -> Vec<i128> {
    let (least, greatest) = ty.range();
    let any = ty.integer(ty.word(random.word().into()));
    let multiples = [least, 0, divisor, any, greatest].map(|value| value - value % divisor);
    let near = multiples.into_iter().flat_map(|multiple| [multiple - 1, multiple, multiple + 1]);
    let is_defined = |dividend: &i128| (least..=greatest).contains(dividend) && (*dividend, divisor) != (least, -1);
    near.chain([least, any, greatest]).filter(is_defined).collect()
}

#[test]
fn multiplying_gives_each_quotient_and_remainder() {
    let (mut random, thread) = (Random::new(0), ThreadPosition { block: [0; 3], thread: [0; 3] });
    for ty in [U8, I8, U16, I16, U32, I32, U64, I64] {
        let operators = &[Div, Rem, RemEuclid][..2 + usize::from(ty.is_signed())];
        let kernel = multiplying(ty, operators);
        for b in divisors(ty, &mut random) {
            for a in dividends(ty, b, &mut random) {
                let launch = TestLaunch::one_block(&[ty.word(a), ty.word(b), 0, 1]);
                let stores = Interpreter::new(&kernel, &launch, thread, true).run(10).effects;
                let found = Vec::from_iter(stores.into_iter().map(|(_, _, value)| value));
                assert_eq!(found, [a / b, a % b, a.rem_euclid(b)][..operators.len()], "{a} by {b} in {ty:?}");
            }
        }
    }
}
