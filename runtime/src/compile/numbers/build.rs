//! The macro and the short functions with which the tables of methods are written.

use super::{Applied, Outcome};
use crate::compile::ir::{BinaryOp, Code, Effects, Expr, Native, Scalar, UnaryOp};
use std::borrow::Borrow;
use std::sync::Arc;

/// Makes a table from rows of the form `"name" | "alias": (arguments) => meaning;`. A meaning can use `$ty`, the number
/// type whose method is called.
macro_rules! table {
    ($ty:ident: $($($name:literal)|+: $arguments:tt => $meaning:expr;)*) => {
        &[$($(($name, table!(@meaning $ty $arguments $meaning)),)+)*]
    };
    (@meaning $ty:ident ($($argument:pat),*) $meaning:expr) => {
        |#[allow(unused_variables, reason = "not every row needs the type")] $ty, arguments| {
            #[allow(irrefutable_let_patterns, clippy::redundant_at_rest_pattern, reason = "for `(all @ ..)`")]
            let [$($argument),*] = arguments else { return None };
            Some($meaning.into())
        }
    };
}
pub(super) use table;

/// An expression, or a number that takes the type of the other side.
pub trait RightSide {
    fn beside(self, other: &Expr) -> Expr;
}

impl RightSide for Expr {
    fn beside(self, _: &Expr) -> Expr {
        self
    }
}

impl RightSide for &Expr {
    fn beside(self, _: &Expr) -> Expr {
        self.clone()
    }
}

impl RightSide for i128 {
    fn beside(self, other: &Expr) -> Expr {
        Expr::int(other.scalar(), self)
    }
}

impl RightSide for f64 {
    fn beside(self, other: &Expr) -> Expr {
        Expr::float(other.scalar(), self)
    }
}

macro_rules! operators {
    ($($name:ident $op:ident),*) => {$(
        pub fn $name(left: impl Borrow<Expr>, right: impl RightSide) -> Expr {
            left.borrow().binary(BinaryOp::$op, &right.beside(left.borrow()))
        }
    )*};
}

operators! {
    add Add, sub Sub, mul Mul, div Div, rem Rem, bit_and BitAnd, bit_or BitOr, bit_xor BitXor, shl Shl, shr Shr,
    min Min, max Max, eq Eq, ne Ne, lt Lt, le Le, gt Gt, ge Ge, and And, or Or
}

pub fn neg(value: &Expr) -> Expr {
    value.unary(UnaryOp::Neg)
}

pub fn select(condition: impl Borrow<Expr>, then: impl Borrow<Expr>, otherwise: impl RightSide) -> Expr {
    condition.borrow().select(then.borrow(), &otherwise.beside(then.borrow()))
}

/// `value < 0`, which folds to `false` for an unsigned type.
pub fn is_negative(value: &Expr) -> Expr {
    if value.scalar().is_signed() { lt(value, 0) } else { Expr::bool(false) }
}

pub fn as_unsigned(value: &Expr) -> Expr {
    value.cast(value.scalar().unsigned())
}

pub fn signed(ty: Scalar) -> Scalar {
    match ty.size() {
        1 => Scalar::I8,
        2 => Scalar::I16,
        4 => Scalar::I32,
        _ => Scalar::I64,
    }
}

/// `Some(value)` if `is_some`. `value` is evaluated only where `is_some` holds.
pub fn option(is_some: Expr, value: Expr) -> Applied {
    Outcome::Option { value: select(&is_some, value, 0), is_some }.into()
}

/// Calls a function of CUDA's.
pub fn provided(name: &str, arguments: &[&Expr], result: Scalar) -> Expr {
    native(name, &["x", "y", "z"], arguments, result, Code::Provided)
}

/// Calls a C function with this `body`, in which `$T` is the type of the first argument.
pub fn helper(name: &str, parameters: &[&str], arguments: &[&Expr], result: Scalar, body: &str) -> Expr {
    native(name, parameters, arguments, result, Code::Body(body.replace("$T", arguments[0].scalar().c_name())))
}

fn native(name: &str, parameters: &[&str], arguments: &[&Expr], result: Scalar, code: Code) -> Expr {
    let parameters: Vec<_> =
        parameters.iter().zip(arguments).map(|(name, value)| (*name, value.ty().clone())).collect();
    let native = Native::new(name, &parameters, Some(result), Effects::NONE, code);
    Expr::native(Arc::new(native), arguments.iter().map(|&argument| argument.clone()).collect())
}
