//! The operators that a struct can overload.

use syn::{BinOp, UnOp};
use syntax::Operator;
use syntax::traits::STANDARD_TRAITS;

/// The number of the standard trait of this name, if a `#[device] impl` can be of it.
pub fn number(trait_name: &str) -> Option<usize> {
    STANDARD_TRAITS.iter().position(|name| *name == trait_name)
}

pub fn unary_trait(op: &UnOp) -> &'static str {
    if matches!(op, UnOp::Neg(_)) { "Neg" } else { "Not" }
}

/// The operator that the trait or the comparison of this name stands for. `AddAssign` gives `Add`.
pub fn named(name: &str) -> Operator {
    use Operator::*;
    let all = [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge, Neg, Not];
    let is_meant = |operator: &Operator| format!("{operator:?}") == name.trim_end_matches("Assign");
    all.into_iter().find(is_meant).expect("only `&&` and `||` have no operator")
}

/// The name of a binary operator's variant in syn. For an operator of `core::ops`, that is also its trait's name.
pub fn binary_name(op: &BinOp) -> Option<&'static str> {
    macro_rules! names {
        ($($name:ident)*) => {
            match op {
                $(BinOp::$name(_) => Some(stringify!($name)),)*
                _ => None,
            }
        };
    }
    names!(Add Sub Mul Div Rem And Or BitXor BitAnd BitOr Shl Shr Eq Lt Le Ne Ge Gt AddAssign SubAssign MulAssign
        DivAssign RemAssign BitXorAssign BitAndAssign BitOrAssign ShlAssign ShrAssign)
}
