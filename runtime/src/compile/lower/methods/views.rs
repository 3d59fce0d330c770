//! The methods of `NdView` and `NdViewMut`, and of groups of slices.

use super::{Arguments, MethodRow};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{Expr, ViewFlaw};
use crate::compile::lower::memory::{Strided, flaw_message, picked};
use crate::compile::lower::value::{RecordKind, Value};
use crate::compile::lower::{Flow, Lowering};

/// Each method gets its receiver frozen.
pub const ROWS: &[MethodRow<Strided>] = &[
    ("len", |_, view, _| Ok(len(&view).into())),
    ("is_empty", |_, view, _| Ok(len(&view).binary(Eq, &Expr::usize(0)).into())),
    ("shape", |this, view, _| list(this, view.shape)),
    ("strides", |this, view, _| list(this, view.strides)),
    ("as_view", |_, view, arguments| Ok(view.into_value(arguments.result_device_type()))),
    ("reborrow", |_, view, arguments| Ok(view.into_value(arguments.result_device_type()))),
    ("at", at),
    ("at_mut", at),
    ("narrow", narrow),
    ("permuted", permuted),
];

/// Each method gets the group behind no reference.
pub const OF_GROUPS: &[MethodRow<Value>] = &[
    ("len", |_, group, _| Ok(Expr::usize(group.parts().len()).into())),
    ("is_empty", |_, group, _| Ok(Expr::bool(group.parts().is_empty()).into())),
    ("iter", |this, group, _| this.iterator(Value::reference(group, false)).map(Value::from)),
    ("iter_mut", |this, group, _| this.iterator(Value::reference(group, true)).map(Value::from)),
];

fn len(view: &Strided) -> Expr {
    view.shape.iter().fold(Expr::usize(1), |len, extent| len.binary(Mul, extent))
}

fn list(this: &mut Lowering, numbers: Vec<Expr>) -> Flow {
    this.memory.array(&numbers.into_iter().map(Value::from).collect::<Vec<_>>())
}

fn at(this: &mut Lowering, mut view: Strided, arguments: Arguments) -> Flow {
    let (index, len) = (this.memory.frozen_number(&arguments[0])?, view.shape.remove(0));
    let subject = format!("{} along axis 0", this.memory.builder.check_name("the index", &view.elements.start));
    let message = flaw_message(|[len, index]| ViewFlaw::Index { axis: 0, index, len });
    this.memory.builder.require(index.binary(Lt, &len), subject, vec![len, index.clone()], message)?;
    view.offset = view.offset.binary(Add, &index.binary(Mul, &view.strides.remove(0)));
    Ok(view.into_value(arguments.result_device_type()))
}

fn narrow(this: &mut Lowering, mut view: Strided, arguments: Arguments) -> Flow {
    let (axis, rank) = (this.memory.frozen_number(&arguments[0])?, view.shape.len());
    let Value::Record(RecordKind::Range { inclusive }, ends) = &arguments[1] else {
        return this.refuse("on the GPU `narrow` takes a range, such as `a..b`");
    };
    let message = flaw_message(move |[axis]| ViewFlaw::Axis { axis, rank });
    this.memory.builder.require(axis.binary(Lt, &Expr::usize(rank)), "the axis", vec![axis.clone()], message)?;
    let len = this.memory.builder.frozen(picked(&view.shape, &axis));
    let mut end_or = |end: &Value, default| if end.is_unit() { Ok(default) } else { this.memory.frozen_number(end) };
    let (start, written_end) = (end_or(&ends[0], Expr::usize(0))?, end_or(&ends[1], len.clone())?);
    let more = usize::from(*inclusive);
    let end = written_end.binary(Add, &Expr::usize(more));
    let in_range =
        if ends[1].is_unit() { Expr::bool(true) } else { written_end.binary(if *inclusive { Lt } else { Le }, &len) };
    let message =
        flaw_message(move |[axis, start, end, len]| ViewFlaw::Part { axis, start, end: end.saturating_add(more), len });
    let subject = this.memory.builder.check_name("the range", &view.elements.start);
    let shown = vec![axis.clone(), start.clone(), written_end, len];
    this.memory.builder.require(in_range.binary(And, &start.binary(Le, &end)), subject, shown, message)?;
    view.offset = view.offset.binary(Add, &start.binary(Mul, &picked(&view.strides, &axis)));
    for (number, extent) in view.shape.iter_mut().enumerate() {
        *extent = axis.binary(Eq, &Expr::usize(number)).select(&end.binary(Sub, &start), extent);
    }
    Ok(view.into_value(arguments.result_device_type()))
}

fn permuted(this: &mut Lowering, view: Strided, arguments: Arguments) -> Flow {
    let axes = this.frozen_list(&arguments[0])?;
    let is_named = |number| Expr::any_of(&Vec::from_iter(axes.iter().map(|it| it.binary(Eq, &Expr::usize(number)))));
    let names_each = Expr::all_of(&Vec::from_iter((0..axes.len()).map(is_named)));
    this.memory.builder.require(names_each, "the axes", Vec::new(), flaw_message(|[]| ViewFlaw::Permutation))?;
    let [shape, strides] = [&view.shape, &view.strides].map(|old| axes.iter().map(|axis| picked(old, axis)).collect());
    Ok(Strided { shape, strides, ..view }.into_value(arguments.result_device_type()))
}
