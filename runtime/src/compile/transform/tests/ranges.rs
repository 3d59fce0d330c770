//! The range that an operation gives contains its result for all values in the operands' ranges.

use super::Random;
use super::interpreter::compare;
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{BitOp, Scalar};
use crate::compile::prove::numeric::Range;

fn random_range(random: &mut Random) -> (Range, Vec<i128>) {
    let near = if random.one_in(4) { random.pick(&[-(1 << 62), -128, 256, 1 << 31, 1 << 32, 1 << 63]) } else { 0 };
    let (low, stride) = (near + random.below(30) as i128 - 10, random.pick(&[1, 1, 2, 3, 4, 6, 8, 256]));
    let values: Vec<i128> = (0..=random.below(6) as i128).map(|step| low + step * i128::from(stride)).collect();
    (Range::strided(low, values[values.len() - 1], stride), values)
}

fn holds(range: Range, value: i128) -> bool {
    (range.low..=range.high).contains(&value) && (value - range.low) % i128::from(range.stride.max(1)) == 0
}

#[test]
fn an_operation_holds_every_outcome() {
    let mut random = Random::new(1);
    for _ in 0..2000 {
        let ((a, left), (b, right)) = (random_range(&mut random), random_range(&mut random));
        for (x, y) in left.iter().flat_map(|x| right.iter().map(|y| (*x, *y))) {
            let mut outcomes = vec![(Add, x + y), (Sub, x - y), (Min, x.min(y)), (Max, x.max(y))];
            outcomes.extend([(BitAnd, x & y), (BitOr, x | y), (BitXor, x ^ y)]);
            outcomes.extend((x * y).abs().le(&(1 << 120)).then_some((Mul, x * y)));
            outcomes.extend(
                (y != 0).then(|| [(Div, x / y), (Rem, x % y), (RemEuclid, x.rem_euclid(y))]).into_iter().flatten(),
            );
            outcomes.extend((b.low >= 0 && b.high < 50).then(|| [(Shl, x << y), (Shr, x >> y)]).into_iter().flatten());
            for test in [Eq, Ne, Lt, Le, Gt, Ge] {
                outcomes.push((test, compare(test, x, y).into()));
                assert!(!compare(test, x, y) || holds(a.satisfying(test, b), x), "{a:?} {test:?} {b:?} loses {x}");
            }
            for (op, outcome) in outcomes {
                assert!(holds(a.binary(op, b), outcome), "{a:?} {op:?} {b:?} loses {x}, {y}");
            }
            assert!(holds(a.join(b), x) && holds(a.join(b), y), "{a:?} join {b:?}");
        }
        assert_eq!(a.is_subset(b), left.iter().all(|x| holds(b, *x)), "{a:?} in {b:?}");
    }
}

#[test]
fn wrapping_and_unscaling_hold_every_outcome() {
    let mut random = Random::new(2);
    for _ in 0..2000 {
        let (range, values) = random_range(&mut random);
        for value in values {
            for ty in [Scalar::U8, Scalar::I8, Scalar::U32, Scalar::I32, Scalar::U64, Scalar::I64] {
                assert!(holds(range.wrap(Range::of(ty)), ty.integer(ty.word(value))), "{range:?} as {ty:?}");
            }
            assert!(value % 3 != 0 || holds(range.unscaled(Range::only(3)), value / 3), "{range:?} / 3");
        }
    }
}

#[test]
fn counting_and_reversing_bits_hold_every_outcome() {
    let mut random = Random::new(3);
    for _ in 0..2000 {
        let (range, values) = random_range(&mut random);
        for value in values.into_iter().filter_map(|value| u32::try_from(value).ok()) {
            let outcomes = [
                (BitOp::CountOnes, value.count_ones()),
                (BitOp::LeadingZeros, value.leading_zeros()),
                (BitOp::Reverse, value.reverse_bits()),
            ];
            for (op, outcome) in outcomes {
                assert!(
                    holds(range.bits(op, Range::of(Scalar::U32)), outcome.into()),
                    "{op:?} of {value} in {range:?}"
                );
            }
        }
    }
}

#[test]
fn a_product_too_large_to_keep_becomes_anything() {
    let all = Range::of(Scalar::U64);
    let square = all.binary(Mul, all);
    assert_eq!([square, square.binary(Sub, all), square.binary(Mul, square)], [Range::ANY; 3]);
    assert_eq!(square.wrap(all), all);
}
