//! How a closed form differs between the lanes of one real thread.

use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{Expr, ExprKind, Scalar, Special, UnaryOp};

fn is_lane(node: &Expr) -> bool {
    matches!(node.kind(), ExprKind::Special { register: Special::ThreadIdx, axis: 0 })
}

pub fn is_same_in_all_lanes(closed: &Expr) -> bool {
    !closed.any(&mut is_lane)
}

/// The other terms of a sum that has `threadIdx.x` as one term, and so grows by one from lane to lane unless it wraps.
pub fn terms_beside_the_lane(closed: &Expr) -> Option<Vec<&Expr>> {
    let beside = |lane, other| {
        let mut terms = terms_beside_the_lane(lane).filter(|_| is_same_in_all_lanes(other))?;
        terms.push(other);
        Some(terms)
    };
    match closed.kind() {
        _ if !closed.scalar().is_integer() || closed.ty().size() < 4 => None,
        _ if is_lane(closed) => Some(Vec::new()),
        ExprKind::Cast(operand) => terms_beside_the_lane(operand),
        ExprKind::Binary { op: Add, left, right, .. } => beside(left, right).or_else(|| beside(right, left)),
        ExprKind::Binary { op: Sub, left, right, .. } => beside(left, right),
        _ => None,
    }
}

/// Whether few real threads have lanes on both sides of `condition`, as with `i < n`.
pub fn is_boundary(condition: &Expr) -> bool {
    let is_level_or_rising = |side| is_same_in_all_lanes(side) || terms_beside_the_lane(side).is_some();
    match condition.kind() {
        _ if is_same_in_all_lanes(condition) => true,
        ExprKind::Unary(UnaryOp::Not, operand) => is_boundary(operand),
        ExprKind::Binary { op: And | Or, left, right, .. } => is_boundary(left) && is_boundary(right),
        ExprKind::Binary { op: Lt | Le | Gt | Ge, left, right, .. } => {
            is_level_or_rising(left) && is_level_or_rising(right)
        }
        _ => false,
    }
}

/// A number of the launch that is 0 only if `term` is a multiple of `lanes` in every thread, or `None` if no launch
/// makes sure of that.
pub fn misfit(term: &Expr, lanes: u32) -> Option<Expr> {
    let is_position =
        |node: &Expr| matches!(node.kind(), ExprKind::Special { register, .. } if *register != Special::GridDim);
    match term.kind() {
        _ if !term.scalar().is_integer() => None,
        _ if !term.any(&mut |node| is_position(node)) => {
            let remainder = term.cast(Scalar::U64).binary(Rem, &Expr::usize(lanes as usize));
            remainder.as_word().is_none_or(|known| known == 0).then_some(remainder)
        }
        ExprKind::Cast(operand) => misfit(operand, lanes),
        ExprKind::Binary { op: Add | Sub, left, right, .. } => {
            Some(misfit(left, lanes)?.binary(Max, &misfit(right, lanes)?))
        }
        ExprKind::Binary { op: Mul, left, right, .. } => {
            [left, right].into_iter().filter_map(|factor| misfit(factor, lanes)).reduce(|a, b| a.binary(Min, &b))
        }
        _ => None,
    }
}
