//! The holes of operators. A bound such as `Mul` does not tell which `impl` a caller's type has, so lowering finds
//! that out by applying the operator to blank values while functions only describe themselves.

use super::counterparts::counterpart_of_operator;
use super::{Operator, Probe};
use crate::compile::input::{Hole, Holes, Implemented, RustType};
use crate::compile::ir::Type;
use crate::reflect::{Described, device_value};
use crate::sim;
use std::ops;

/// Holds for the left operand of the operator that the macros know by `NUMBER`.
pub trait Applies<const NUMBER: usize, Right> {
    fn apply_to_blanks();
}

macro_rules! applies {
    ($($number:literal $name:ident$(<$right:ident>)? |$a:ident, $b:ident| $applied:expr;)*) => {$(
        impl<L: Described + ops::$name$(<$right>)?, R: Described> Applies<$number, R> for L {
            #[allow(unused_mut, reason = "only an assignment needs it")]
            fn apply_to_blanks() {
                let (mut $a, $b) = (device_value::<L>(), device_value::<R>());
                let _ = $applied;
            }
        }
    )*};
}

applies! {
    0 Add<R> |a, b| a + b;
    1 Sub<R> |a, b| a - b;
    2 Mul<R> |a, b| a * b;
    3 Div<R> |a, b| a / b;
    4 Rem<R> |a, b| a % b;
    5 BitAnd<R> |a, b| a & b;
    6 BitOr<R> |a, b| a | b;
    7 BitXor<R> |a, b| a ^ b;
    8 Shl<R> |a, b| a << b;
    9 Shr<R> |a, b| a >> b;
    10 AddAssign<R> |a, b| a += b;
    11 SubAssign<R> |a, b| a -= b;
    12 MulAssign<R> |a, b| a *= b;
    13 DivAssign<R> |a, b| a /= b;
    14 RemAssign<R> |a, b| a %= b;
    15 BitAndAssign<R> |a, b| a &= b;
    16 BitOrAssign<R> |a, b| a |= b;
    17 BitXorAssign<R> |a, b| a ^= b;
    18 ShlAssign<R> |a, b| a <<= b;
    19 ShrAssign<R> |a, b| a >>= b;
    20 Neg |a, _b| -a;
    21 Not |a, _b| !a;
}

/// The operands of the operator `NUMBER`. Method lookup prefers [`FillsOperator`]. Where that does not hold, rustc has
/// refused the operator already.
pub struct Operands<const NUMBER: usize, L, R>(pub Probe<L>, pub Probe<R>);

pub trait FillsOperator {
    fn __fill(&self, holes: &mut Holes);
}

impl<const NUMBER: usize, L: Described + Applies<NUMBER, R>, R: Described> FillsOperator for Operands<NUMBER, L, R> {
    fn __fill(&self, holes: &mut Holes) {
        let is_number = |ty: &RustType| matches!(ty.referent(), RustType::Data(Type::Scalar(_)));
        holes.holes.push(match counterpart_of_operator(NUMBER, [typeid::of::<L::Shown>(), typeid::of::<R::Shown>()]) {
            None if is_number(&L::ty()) && is_number(&R::ty()) => Hole::Callee(None),
            None => Hole::Operator(Implemented::new::<L, R>(NUMBER), || _ = sim::unless_it_panics(L::apply_to_blanks)),
            counterpart => Hole::Callee(counterpart),
        });
    }
}

impl<const NUMBER: usize, L: Described + Applies<NUMBER, R>, R: Described> Operands<NUMBER, L, R> {
    /// Fills the hole where no type parameter has an operator's bound, so that rustc can check for the `#[device] impl`.
    pub fn __check_and_fill(self, holes: &mut Holes)
    where
        L::Shown: Operator<NUMBER, R::Shown, L, R>,
    {
        holes.callee(<L::Shown>::CALLEE.map(|callee| callee()));
    }
}

pub trait NoOperator: Sized {
    fn __fill(&self, holes: &mut Holes) {
        holes.callee(None);
    }

    fn __check_and_fill(self, holes: &mut Holes) {
        holes.callee(None);
    }
}

impl<const NUMBER: usize, L, R> NoOperator for &Operands<NUMBER, L, R> {}
