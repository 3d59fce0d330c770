//! What lowering knows of the alignment of an address.

use super::Builder;
use crate::compile::ir::*;

impl Builder {
    /// A power of two that divides the address in `pointer`.
    pub fn alignment_of(&self, pointer: &Expr) -> usize {
        1 << self.low_zeros(pointer).min(SHARED_ALIGN.ilog2())
    }

    /// How many of the lowest bits of an integer or a pointer are surely zeros.
    pub(super) fn low_zeros(&self, expr: &Expr) -> u32 {
        let by_type = match expr.ty() {
            Type::Pointer(element, _) => element.align().ilog2(),
            Type::Scalar(scalar) if scalar.is_integer() => 0,
            _ => return 0,
        };
        let by_value = match expr.kind() {
            ExprKind::Const { word, .. } => word.trailing_zeros(),
            ExprKind::Var(var, _) if !self.kernel.variable(*var).mutable => self.states[var.0].low_zeros,
            ExprKind::Cast(operand) => self.low_zeros(operand),
            ExprKind::Address(place) => self.low_zeros_of_address(place),
            ExprKind::Binary { op: BinaryOp::Add | BinaryOp::Sub, left, right, .. } => {
                self.low_zeros(left).min(self.low_zeros(right))
            }
            ExprKind::Binary { op: BinaryOp::Mul, left, right, .. } => self.low_zeros(left) + self.low_zeros(right),
            _ => 0,
        };
        by_value.clamp(by_type, u64::BITS)
    }

    fn low_zeros_of_address(&self, place: &Expr) -> u32 {
        let by_place = match (place.kind(), place.operands().first().map(|base| base.ty())) {
            (ExprKind::Var(_, Space::Shared), _) => SHARED_ALIGN.ilog2(),
            (ExprKind::Field { base, position }, Some(Type::Struct(layout))) => {
                self.low_zeros_of_address(base).min(layout.fields[*position].offset.trailing_zeros())
            }
            (ExprKind::Index { base, index }, _) => {
                let of_base = if base.is_pointer() { self.low_zeros(base) } else { self.low_zeros_of_address(base) };
                of_base.min(self.low_zeros(index) + place.ty().size().trailing_zeros())
            }
            _ => 0,
        };
        by_place.max(place.ty().align().ilog2())
    }
}
