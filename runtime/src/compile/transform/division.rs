//! Divides by multiplying, where the divisor is the same for the whole launch. A GPU has no instruction that divides
//! integers, and the host can work out the multiplier once.

use crate::compile::ir::BinaryOp::{self, Div, Rem, RemEuclid};
use crate::compile::ir::Scalar::{self, I32, I64, U32, U64};
use crate::compile::ir::{
    ClosedForms, Code, DataFlow, Derived, Effects, Expr, ExprKind, Kernel, LaunchValue, Location, Native,
    OptimizationKind, Stmt, walk,
};
use std::sync::Arc;

/// The most added parameters. Each takes the host some time at every launch.
const MOST_DERIVED: usize = 32;
/// The bytes of parameters that every driver allows.
const PARAMETER_BYTES: usize = 4096;

pub fn multiply_instead(kernel: &mut Kernel) {
    let mut divides = false;
    walk::expressions(&kernel.body, &mut |expr| divides |= division(expr).is_some());
    if !divides || !has_room_for_parameters(kernel) {
        return;
    }
    let (flow, mut body, mut at) = (DataFlow::of(kernel), std::mem::take(&mut kernel.body), kernel.at);
    ClosedForms::follow(&kernel.clone(), &flow, &mut body, &mut |stmt, forms| {
        if let Stmt::Line(line) = stmt {
            at = *line;
        }
        stmt.expressions_mut().into_iter().for_each(|expr| *expr = multiplying(kernel, expr, forms, at));
    });
    kernel.body = body;
}

fn has_room_for_parameters(kernel: &Kernel) -> bool {
    let types = kernel.parameters.iter().map(|parameter| &kernel.variable(parameter.var).ty);
    let at_most: usize = types.map(|ty| ty.size() + 2 * ty.align().max(size_of::<u64>())).sum();
    at_most + (MOST_DERIVED + 4) * size_of::<u64>() <= PARAMETER_BYTES
}

/// The operator, the dividend and the divisor of a division of integers that NVRTC cannot turn into a multiplication.
fn division(expr: &Expr) -> Option<(BinaryOp, &Expr, &Expr)> {
    let ExprKind::Binary { op: op @ (Div | Rem | RemEuclid), left, right, .. } = expr.kind() else { return None };
    (left.scalar().is_integer() && right.as_word().is_none()).then_some((*op, left, right))
}

fn multiplying(kernel: &mut Kernel, expr: &Expr, forms: &ClosedForms, at: Location) -> Expr {
    expr.rewritten(&mut |node| {
        let (op, dividend, divisor) = division(node)?;
        let ty = match node.scalar() {
            narrow if narrow.size() < 4 => {
                if narrow.is_signed() {
                    I32
                } else {
                    U32
                }
            }
            wide => wide,
        };
        let value = LaunchValue::of(&forms.of(&divisor.cast(ty))?, kernel)?;
        let multiplier = Derived::Multiplier(value.clone());
        if kernel.derived.len() >= MOST_DERIVED && kernel.derived.iter().all(|(_, known)| *known != multiplier) {
            return None;
        }
        let name = divisor.variables().first().map_or("divisor".into(), |var| kernel.variable(*var).name.clone());
        let multiplier = kernel.derive(&format!("{name}_multiplier"), ty, multiplier);
        let shift = kernel.derive(&format!("{name}_shift"), U32, Derived::Shift(value));
        kernel.note(at, OptimizationKind::DivisionByMultiplying, "a division is done by multiplying");

        let [dividend, divisor] = [dividend, divisor].map(|side| multiplying(kernel, side, forms, at).cast(ty));
        let is_small = matches!(node.kind(), ExprKind::Binary { exact: true, .. });
        Some(Expr::native(native(op, ty, is_small), vec![dividend, divisor, multiplier, shift]).cast(node.scalar()))
    })
}

/// `op` with the multiplier and the shift that the host computes. `is_small` promises operands below 2^31.
fn native(op: BinaryOp, ty: Scalar, is_small: bool) -> Arc<Native> {
    let (name, unsigned) = (ty.c_name(), ty.unsigned().c_name());
    let quotient = match ty {
        U32 if is_small => "unsigned quotient = (__umulhi(a, multiplier) + a) >> shift;".into(),
        U32 => "unsigned quotient = ((size_t)__umulhi(a, multiplier) + a) >> shift;".into(),
        U64 => "size_t high = __umul64hi(a, multiplier);\n\
                size_t quotient = shift == 0 ? a : (high + ((a - high) >> 1)) >> (shift - 1);"
            .into(),
        _ => format!(
            "{name} high = ({name})(({unsigned}){}(a, multiplier) + ({unsigned})a);\n\
             {unsigned} sign = b < 0 ? -1 : 0;\n\
             {unsigned} quotient = ((({unsigned})(high >> shift) + (a < 0)) ^ sign) - sign;",
            if ty == I64 { "__mul64hi" } else { "__mulhi" }
        ),
    };
    let (operation, result) = match op {
        Div => ("divide", "return quotient;".into()),
        Rem => ("modulo", "return a - quotient * b;".into()),
        _ => (
            "modulo_euclid",
            format!("{name} rest = a - quotient * b;\nreturn rest < 0 ? (b < 0 ? rest - b : rest + b) : rest;"),
        ),
    };
    let parameters = [("a", ty.into()), ("b", ty.into()), ("multiplier", ty.into()), ("shift", U32.into())];
    let name = format!("{operation}{}", if is_small { "_small" } else { "" });
    Native::new(&name, &parameters, Some(ty), Effects::NONE, Code::Body(format!("{quotient}\n{result}"))).into()
}
