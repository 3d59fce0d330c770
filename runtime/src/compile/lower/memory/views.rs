//! `NdView` and `NdViewMut` as values, and their elements.

use super::MemoryModel;
use crate::compile::input::DeviceType;
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{Expr, Message, ViewFlaw};
use crate::compile::lower::Flow;
use crate::compile::lower::value::{RecordKind, Value, View};
use std::sync::Arc;

/// A view, taken apart. Every index within `shape` leads to one of `elements`, which was checked when it was made.
pub struct Strided {
    pub elements: View,
    /// The position of the first element. An empty view has none, so this is no part of a pointer.
    pub offset: Expr,
    pub shape: Vec<Expr>,
    pub strides: Vec<Expr>,
}

/// The message of the flaw that `make` gives for the numbers that a check shows.
pub fn flaw_message<const COUNT: usize>(make: impl Fn([usize; COUNT]) -> ViewFlaw + Send + Sync + 'static) -> Message {
    Message::Formatted(Arc::new(move |words| make(std::array::from_fn(|at| words[at] as usize)).to_string()))
}

impl Value {
    pub fn is_nd_view(&self) -> bool {
        self.device_type().is_some_and(|ty| ty.as_view().is_some())
    }
}

impl Strided {
    /// The parts of `view`. They are not frozen.
    pub fn of(view: &Value) -> Self {
        let Some(View { start, shape: numbers }) = view.parts()[0].referent().as_view() else {
            unreachable!("a view holds a slice")
        };
        let (shape, strides) = numbers[2..].split_at(numbers.len() / 2 - 1);
        let elements = View::slice(start.clone(), numbers[0].clone());
        Self { elements, offset: numbers[1].clone(), shape: shape.into(), strides: strides.into() }
    }

    pub fn into_value(self, ty: &Arc<DeviceType>) -> Value {
        let numbers = [vec![self.elements.len(), self.offset], self.shape, self.strides].concat();
        let slice = Value::View(View { start: self.elements.start, shape: numbers });
        let mutable = ty.as_view().is_some_and(|(_, mutable)| mutable);
        Value::Record(RecordKind::Device(ty.clone()), vec![Value::reference(slice, mutable)])
    }
}

impl MemoryModel {
    /// The element of `view` at `positions`, with a check for each axis.
    pub(super) fn view_element(&mut self, view: &Strided, positions: &[Expr]) -> Flow {
        let (mut flat, mut guards) = (view.offset.clone(), Vec::new());
        for (axis, (position, extent)) in positions.iter().zip(&view.shape).enumerate() {
            let subject = format!("{} along axis {axis}", self.builder.check_name("the index", &view.elements.start));
            let message = flaw_message(move |[len, index]| ViewFlaw::Index { axis, index, len });
            let shown = vec![extent.clone(), position.clone()];
            guards.extend(self.builder.defer(position.binary(Lt, extent), subject, shown, message)?);
            flat = flat.binary(Add, &position.binary(Mul, &view.strides[axis]));
        }
        Ok(Value::at(view.elements.start.index(&flat), &guards))
    }
}
