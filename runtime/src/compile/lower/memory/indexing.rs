//! Elements and sub-slices, with their bounds checks.

use super::{MemoryModel, Strided};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{Expr, ExprKind, Message, Scalar, range_fault};
use crate::compile::lower::Flow;
use crate::compile::lower::builder::out_of_bounds;
use crate::compile::lower::value::{Array, RecordKind, Value, View};
use std::sync::Arc;

const ONLY_NUMBERS_INDEX: &str =
    "on the GPU an index is a `usize`, an array of them or a range: your own `Index` is not called";

impl MemoryModel {
    /// A slice, an array or a reference to one, as a view whose pointer and extents never change.
    pub fn view(&mut self, value: Value) -> Flow<View> {
        let view = match self.peel(value)? {
            Value::View(view) | Value::Array(Array { view, .. }) => view,
            Value::Leaf(leaf) if leaf.is_array() => {
                self.address(&leaf);
                View::slice(leaf.expr.index(&Expr::usize(0)).address(), Expr::usize(leaf.array_len()))
            }
            _ => return self.refuse("on the GPU this works only on a slice or an array"),
        };
        Ok(View {
            start: self.builder.frozen(view.start),
            shape: view.shape.into_iter().map(|extent| self.builder.frozen(extent)).collect(),
        })
    }

    /// Coerces a reference to an array into one to a slice.
    pub fn slice(&mut self, value: Value, mutable: bool) -> Flow {
        Ok(if mutable { self.view(value)?.lent() } else { self.view(value)?.borrowed() })
    }

    pub fn index(&mut self, base: Value, index: &Value) -> Flow {
        let (start, shape, mut guards) = match (&base, index) {
            (_, Value::Record(RecordKind::Range { inclusive }, ends)) => {
                let view = self.view(base)?;
                return Ok(Value::View(self.sub_slice(&view, ends, *inclusive)?));
            }
            (Value::Record(RecordKind::Group, slices), _) => {
                let positions = self.positions(index, 1)?;
                return self.checked_member(slices, &positions[0]);
            }
            _ if base.is_nd_view() => {
                let view = Strided::of(&base);
                let positions = self.positions(index, view.shape.len())?;
                return self.view_element(&view, &positions);
            }
            (Value::View(view) | Value::Array(Array { view, .. }), _) => {
                (view.start.clone(), view.shape.clone(), Vec::new())
            }
            (Value::Leaf(leaf), _) if leaf.is_array() => {
                (leaf.expr.clone(), vec![Expr::usize(leaf.array_len())], leaf.guards.clone())
            }
            _ => {
                return self.refuse(
                    "on the GPU only slices, arrays, views and types with a `#[device] impl Index` can be indexed",
                );
            }
        };
        let positions = self.positions(index, shape.len())?;
        let mut flat = Expr::usize(0);
        for (axis, (position, extent)) in positions.iter().zip(&shape).enumerate() {
            let subject = self.builder.check_name("the index", &start);
            let subject = if shape.len() > 1 { format!("{subject} along axis {axis}") } else { subject };
            let shown = vec![extent.clone(), position.clone()];
            guards.extend(self.builder.defer(position.binary(Lt, extent), subject, shown, out_of_bounds())?);
            flat = flat.binary(Mul, extent).binary(Add, position);
        }
        Ok(Value::at(start.index(&flat), &guards))
    }

    /// The `count` numbers of an index.
    fn positions(&mut self, index: &Value, count: usize) -> Flow<Vec<Expr>> {
        if self.peel(index.clone())?.kind().and_then(RecordKind::name).is_some() {
            return self.refuse(ONLY_NUMBERS_INDEX);
        }
        let positions = self
            .scalars(index)?
            .into_iter()
            .map(|position| self.builder.repeatable("index", position))
            .collect::<Vec<_>>();
        // Only a `usize` may index, since a negative index would pass the check `index < len`.
        if positions.len() != count || positions.iter().any(|position| position.scalar() != Scalar::U64) {
            return self.refuse(ONLY_NUMBERS_INDEX);
        }
        Ok(positions)
    }

    /// The element of a slice at a checked index.
    pub fn element(&mut self, view: &View, index: &Value) -> Flow {
        self.index(Value::View(view.clone()), index)
    }

    fn sub_slice(&mut self, view: &View, ends: &[Value], inclusive: bool) -> Flow<View> {
        let mut end_or = |end: &Value, default: Expr| -> Flow<_> {
            let end = if end.is_unit() { default } else { self.scalar_of(end)? };
            Ok(self.builder.frozen(end))
        };
        let (first, end) = (end_or(&ends[0], Expr::usize(0))?, end_or(&ends[1], view.len())?);
        self.checked_part(view, &first, &end, inclusive)
    }

    /// `view[first..end]`, with the checks and the messages of Rust's slices.
    pub fn checked_part(&mut self, view: &View, first: &Expr, last: &Expr, inclusive: bool) -> Flow<View> {
        let (len, one) = (view.len(), Expr::usize(inclusive.into()));
        let end = last.binary(Add, &one);
        let in_order = if first.as_int() == Some(0) { Expr::bool(true) } else { first.binary(Le, &end) };
        let in_range = if !inclusive && *last == len {
            Expr::bool(true)
        } else {
            last.binary(if inclusive { Lt } else { Le }, &len)
        };
        let text = Message::Formatted(Arc::new(move |words| {
            range_fault(words[0] as usize, words[1] as usize, inclusive, words[2] as usize)
        }));
        self.builder.require(
            in_range.binary(And, &in_order),
            self.builder.check_name("the range", &view.start),
            vec![first.clone(), last.clone(), len],
            text,
        )?;
        let len = match end.kind() {
            ExprKind::Binary { op: Add, left, right, .. } if left == first => right.clone(),
            _ => end.binary(Sub, first),
        };
        Ok(view.part(first, len))
    }
}
