//! Operators and casts, where C's meaning differs from Rust's: C widens narrow integers, and leaves signed overflow,
//! long shifts and casts of large floats undefined.

use super::Emitter;
use super::expr::{C, Rank};
use super::literals::literal;
use super::text::DEVICE;
use crate::compile::ir::{BinaryOp, Expr, ExprKind, Scalar, UnaryOp};
use BinaryOp::*;

/// C's operator for `op`, if C has one.
pub fn operator(op: BinaryOp) -> Option<(&'static str, Rank)> {
    Some(match op {
        Add => ("+", Rank::Sum),
        Sub => ("-", Rank::Sum),
        Mul => ("*", Rank::Product),
        Div => ("/", Rank::Product),
        Rem => ("%", Rank::Product),
        BitAnd => ("&", Rank::BitAnd),
        BitOr => ("|", Rank::BitOr),
        BitXor => ("^", Rank::BitXor),
        Shl => ("<<", Rank::Shift),
        Shr => (">>", Rank::Shift),
        Eq => ("==", Rank::Comparison),
        Ne => ("!=", Rank::Comparison),
        Lt => ("<", Rank::Comparison),
        Le => ("<=", Rank::Comparison),
        Gt => (">", Rank::Comparison),
        Ge => (">=", Rank::Comparison),
        And => ("&&", Rank::And),
        Or => ("||", Rank::Or),
        Min | Max | RemEuclid => return None,
    })
}

/// Whether C's operator on two values of `ty` gives Rust's result, after a conversion back to `ty`.
pub fn is_direct(op: BinaryOp, ty: Scalar, exact: bool) -> bool {
    match op {
        Min | Max | RemEuclid => false,
        Rem => !matches!(ty, Scalar::F32 | Scalar::F64),
        Shl => !ty.is_signed(),
        Add | Sub | Mul if matches!(ty, Scalar::I16 | Scalar::U16) => exact,
        Add | Sub | Mul => exact || !matches!(ty, Scalar::I32 | Scalar::I64),
        _ => true,
    }
}

/// What `left op right` negates, if it is `0 - x`, `x * -1` or `-1 * x` on integers.
pub fn negated<'a>(op: BinaryOp, left: &'a Expr, right: &'a Expr) -> Option<&'a Expr> {
    let ty = left.scalar();
    let is = |side: &Expr, value: i128| ty.is_integer() && ty.size() > 1 && side.as_word() == Some(ty.word(value));
    match op {
        Sub if is(left, 0) => Some(right),
        Mul if is(left, -1) => Some(right),
        Mul if is(right, -1) => Some(left),
        _ => None,
    }
}

/// The unsigned `a` and `b`, if `left op right` is `max(a, b) - min(a, b)`, for which a GPU has one instruction.
fn distance_between<'a>(op: BinaryOp, left: &'a Expr, right: &Expr) -> Option<[&'a Expr; 2]> {
    let (Sub, ExprKind::Binary { op: Max, left: a, right: b, .. }) = (op, left.kind()) else { return None };
    let is_distance = !a.scalar().is_signed() && a.ty().size() <= 4 && *right == a.binary(Min, b);
    is_distance.then_some([a, b])
}

/// `left op right`, with the parentheses that C needs and the parentheses that a careful person adds.
fn infix(left: C, op: BinaryOp, right: C) -> C {
    let (symbol, rank) = operator(op).expect("the others are calls");
    let (left_rank, right_rank) = match rank {
        Rank::Sum => (Rank::Sum, Rank::Product),
        Rank::Product => (Rank::Product, Rank::Prefix),
        Rank::Comparison => (Rank::Shift, Rank::Shift),
        Rank::And | Rank::Or => (Rank::Comparison, Rank::Comparison),
        _ => (Rank::Prefix, Rank::Prefix),
    };
    let side = |side: &C, least: Rank| {
        let is_chain = side.rank == rank && rank < Rank::Comparison;
        if is_chain { side.text.clone() } else { side.at_least(least) }
    };
    let ty = match rank {
        Rank::Comparison | Rank::And | Rank::Or => Some(Scalar::Bool),
        Rank::Shift => left.promoted(),
        _ => left.common(&right),
    };
    C::new(format!("{} {symbol} {}", side(&left, left_rank), side(&right, right_rank)), rank, ty)
}

fn prefix(symbol: char, operand: C, ty: Option<Scalar>) -> C {
    // `--x` would be a decrement.
    let least = if operand.text.starts_with(symbol) { Rank::Postfix } else { Rank::Prefix };
    C::new(format!("{symbol}{}", operand.at_least(least)), Rank::Prefix, ty)
}

impl Emitter<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &Expr) -> C {
        let (ty, value) = (operand.scalar(), self.expr(operand));
        let symbol = if op == UnaryOp::Neg { '-' } else { '~' };
        match (op, ty) {
            (UnaryOp::Hide, _) => self.opaque(value, ty),
            (UnaryOp::Not, Scalar::Bool) => prefix('!', value, Some(ty)),
            (UnaryOp::Neg, _) if ty.is_integer() && ty.size() > 1 => self.negation(value, ty),
            _ if ty.is_integer() && ty.size() < 4 => prefix(symbol, value, Some(Scalar::I32)).to(ty),
            _ => prefix(symbol, value.to(ty), Some(ty)),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, exact: bool) -> C {
        if let Some(operand) = negated(op, left, right) {
            return self.unary(UnaryOp::Neg, operand);
        }
        let ty = left.scalar();
        if let Some(sides) = distance_between(op, left, right) {
            let [a, b] = sides.map(|side| self.expr(side).to(Scalar::U32));
            return C::call("__usad", [a, b, literal(Scalar::U32, 0)], Scalar::U32);
        }
        let (a, b) = (self.expr(left), self.right_side(op, ty, right, exact));
        let (a, b) = if self.hides(op, ty, exact) { (self.opaque(a, ty), self.opaque(b, ty)) } else { (a, b) };
        let is_narrow = ty.size() < 4 && !ty.is_float();
        let working = if is_narrow { Scalar::I32 } else { ty };
        match op {
            Min | Max => {
                let arguments = [a, b].map(|side| if is_narrow { side } else { side.to(ty) });
                C::call(if op == Min { "min" } else { "max" }, arguments, working)
            }
            RemEuclid => self.rem_euclid(working, [a, b]),
            _ if op.is_comparison() && ty.is_float() && self.options.hides_float_comparisons => {
                self.hidden_comparison(op, if ty == Scalar::F64 { ty } else { Scalar::F32 }, [a, b])
            }
            _ if op.is_comparison() || matches!(op, And | Or) => infix(a, op, b),
            Rem if !is_direct(op, ty, exact) => C::call(if ty == Scalar::F32 { "fmodf" } else { "fmod" }, [a, b], ty),
            Add | Sub | Mul if !is_direct(op, ty, exact) && is_narrow => {
                self.narrowed(infix(a.to(Scalar::U32), op, b), ty)
            }
            Add if !is_direct(op, ty, exact) => self.wrapping("add", "A + B", ty, [a, b]),
            Sub if !is_direct(op, ty, exact) => self.wrapping("sub", "A - B", ty, [a, b]),
            Mul if !is_direct(op, ty, exact) => self.wrapping("mul", "A * B", ty, [a, b]),
            _ if !is_direct(op, ty, exact) => infix(a.to(working.unsigned()), op, b).to(ty),
            _ => {
                let natural = if matches!(op, Shl | Shr) { a.promoted() } else { a.common(&b) };
                let result = infix(if natural == Some(working) { a } else { a.to(working) }, op, b);
                let may_overflow = op == Shl || (matches!(op, Add | Sub | Mul) && !exact);
                if is_narrow && may_overflow { result.to(ty) } else { result }
            }
        }
    }

    /// Whether the operands of `op` must be hidden from the optimiser.
    pub(super) fn hides(&self, op: BinaryOp, ty: Scalar, exact: bool) -> bool {
        self.options.hides_wrapping && matches!(op, Add | Sub | Mul) && !exact && ty.is_integer() && ty.size() >= 4
    }

    /// The right operand of `op` on a `ty`. A shift's distance is taken modulo the width.
    pub(super) fn right_side(&mut self, op: BinaryOp, ty: Scalar, right: &Expr, exact: bool) -> C {
        let mask = u64::from(ty.bits() - 1);
        match right.as_word() {
            _ if !matches!(op, Shl | Shr) => self.expr(right),
            Some(distance) => literal(Scalar::I32, distance & mask),
            None if exact => self.count(right),
            None => infix(self.count(right), BitAnd, literal(Scalar::I32, mask)),
        }
    }

    /// Passes `value` through an opaque move, so that the optimiser knows nothing of the result.
    fn opaque(&mut self, value: C, ty: Scalar) -> C {
        let (name, bits, register) = (ty.c_name(), ty.bits(), if ty.size() == 8 { 'l' } else { 'r' });
        self.define(format!(
            "{DEVICE} {name} opaque({name} x) {{ asm(\"mov.b{bits} %0, %0;\" : \"+{register}\"(x)); return x; }}\n"
        ));
        C::call("opaque", [value.to(ty)], ty)
    }

    /// A comparison of floats that the optimiser cannot relate to another. It assembles to the same instruction.
    fn hidden_comparison(&mut self, op: BinaryOp, ty: Scalar, operands: [C; 2]) -> C {
        let name = format!("{op:?}").to_lowercase();
        // Only `!=` holds for NaN.
        let instruction = format!("{name}{}.{}", if op == Ne { "u" } else { "" }, ty.rust_name());
        let definition = include_str!("support/compare_floats.cuh")
            .replace("NAME", &name)
            .replace("TYPE", ty.c_name())
            .replace("INSTRUCTION", &instruction)
            .replace("REGISTER", if ty == Scalar::F64 { "d" } else { "f" })
            .replace("OPERATOR", operator(op).map_or("", |(symbol, _)| symbol));
        self.define(definition);
        C::call(&format!("compare_{name}"), operands.map(|operand| operand.to(ty)), Scalar::Bool)
    }

    /// Cuts a result to 16 bits after an opaque move. Without the move, NVRTC 13.0 may negate in 16 bits, and there
    /// `-MIN` does not wrap.
    fn narrowed(&mut self, value: C, ty: Scalar) -> C {
        self.opaque(value, Scalar::U32).to(ty)
    }

    /// NVRTC 13.0 takes the negation of a negative number to be positive, so the helper returns `MIN` without negating
    /// it.
    fn negation(&mut self, value: C, ty: Scalar) -> C {
        if ty.size() == 2 {
            return self.narrowed(prefix('-', value, Some(Scalar::I32)), ty);
        }
        let (name, unsigned) = (ty.c_name(), ty.unsigned());
        let negative =
            self.opaque(C::new(format!("-({})a", unsigned.c_name()), Rank::Prefix, unsigned), unsigned).to(ty).text;
        let least = literal(ty, 1 << (ty.bits() - 1)).at_least(Rank::Prefix);
        self.define(format!("{DEVICE} {name} wrapping_neg({name} a) {{ return a == {least} ? a : {negative}; }}\n"));
        C::call("wrapping_neg", [value.to(ty)], ty)
    }

    /// Calls a helper that computes `formula` in unsigned arithmetic. `A` and `B` in it stand for the two arguments.
    fn wrapping(&mut self, name: &str, formula: &str, ty: Scalar, arguments: [C; 2]) -> C {
        let (name, signed, unsigned) = (format!("wrapping_{name}"), ty.c_name(), ty.unsigned().c_name());
        let formula = formula.replace('A', &format!("({unsigned})a")).replace('B', &format!("({unsigned})b"));
        self.define(format!("{DEVICE} {signed} {name}({signed} a, {signed} b) {{ return ({signed})({formula}); }}\n"));
        C::call(&name, arguments.into_iter().map(|argument| argument.to(ty)), ty)
    }

    fn rem_euclid(&mut self, ty: Scalar, arguments: [C; 2]) -> C {
        let name = ty.c_name();
        self.define(format!(
            "{DEVICE} {name} rem_euclid({name} a, {name} b) {{ a %= b; return a < 0 ? (b < 0 ? a - b : a + b) : a; }}\n"
        ));
        C::call("rem_euclid", arguments.map(|argument| argument.to(ty)), ty)
    }

    /// Rust's `as`.
    pub(super) fn convert(&mut self, operand: &Expr, from: Scalar, to: Scalar) -> C {
        let is_half = |ty| matches!(ty, Scalar::F16 | Scalar::Bf16);
        let mut value = self.count(operand);
        if is_half(from) || (is_half(to) && !from.is_float()) {
            value = value.to(Scalar::F32);
        }
        match (from.is_float(), to) {
            (true, _) if to.is_integer() => self.saturate(value, to),
            (false, Scalar::I16 | Scalar::U16) if from.size() > 2 => self.narrowed(value, to),
            _ => value.to(to),
        }
    }

    /// Converts a float to an integer as Rust's `as` does. The hardware saturates only to 32 and 64 bits, and turns NaN
    /// into 0 only from a `float` to 32 bits.
    fn saturate(&mut self, value: C, to: Scalar) -> C {
        let from = if value.ty == Some(Scalar::F64) { "double" } else { "float" };
        let target = match to {
            Scalar::U32 => "uint",
            Scalar::I64 => "ll",
            Scalar::U64 => "ull",
            _ => "int",
        };
        let mut result = format!("__{from}2{target}_rz(x)");
        if to.size() < 4 {
            result = format!("min(max({result}, {}), {})", to.range().0, to.range().1);
        }
        if from == "double" || to.size() == 8 {
            result = format!("x != x ? 0 : {result}");
        }
        let name = format!("as_{}", to.rust_name());
        self.define(format!("{DEVICE} {} {name}({from} x) {{ return {result}; }}\n", to.c_name()));
        C::call(&name, [value], to)
    }
}
