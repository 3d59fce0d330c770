//! The methods of slices, plain arrays, and local and shared arrays that lowering itself implements. A new method is
//! easier to write in device code, in the crate's `slice_methods.rs`.

use super::consumers::position;
use super::{Arguments, MethodRow};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{Expr, Message, Stmt};
use crate::compile::lower::builder::{Guard, message};
use crate::compile::lower::compare::MOST_UNROLLED;
use crate::compile::lower::iterators::Iter;
use crate::compile::lower::value::{RecordKind, Value, View};
use crate::compile::lower::{Flow, Lowering};

pub const ROWS: &[MethodRow<View>] = &[
    ("len", |_, view, _| Ok(view.len().into())),
    ("is_empty", |_, view, _| Ok(view.len().binary(Eq, &Expr::usize(0)).into())),
    ("shape", |this, view, _| this.memory.array(&view.shape.into_iter().map(Value::from).collect::<Vec<_>>())),
    ("flat", |_, view, _| Ok(View::slice(view.start.clone(), view.len()).borrowed())),
    ("flat_mut", |_, view, _| Ok(View::slice(view.start.clone(), view.len()).lent())),
    ("row", |this, view, arguments| Ok(row(this, &view, arguments)?.borrowed())),
    ("row_mut", |this, view, arguments| Ok(row(this, &view, arguments)?.lent())),
    ("iter", |_, view, _| Ok(Value::Iter(Iter::elements(view, false).into()))),
    ("iter_mut", |_, view, _| Ok(Value::Iter(Iter::elements(view, true).into()))),
    ("chunks", |this, view, arguments| chunks(this, view, arguments, false, View::borrowed)),
    ("chunks_mut", |this, view, arguments| chunks(this, view, arguments, false, View::lent)),
    ("chunks_exact", |this, view, arguments| chunks(this, view, arguments, true, View::borrowed)),
    ("chunks_exact_mut", |this, view, arguments| chunks(this, view, arguments, true, View::lent)),
    ("windows", |this, view, arguments| {
        let size = positive(this, arguments, "window size must be non-zero")?;
        let overlap = size.binary(Sub, &Expr::usize(1));
        let count = view.len().binary(Max, &overlap).binary(Sub, &overlap);
        Ok(Value::Iter(Iter::new(count, move |_, position| Ok(view.part(position, size.clone()).borrowed())).into()))
    }),
    ("get", |this, view, arguments| {
        this.memory.frozen_number(&arguments[0]).map(|index| get(this, &view, &index, false))
    }),
    ("get_mut", |this, view, arguments| {
        this.memory.frozen_number(&arguments[0]).map(|index| get(this, &view, &index, true))
    }),
    ("first", |this, view, _| Ok(get(this, &view, &Expr::usize(0), false))),
    ("last", |this, view, _| Ok(get(this, &view, &view.len().binary(Sub, &Expr::usize(1)), false))),
    ("first_mut", |this, view, _| Ok(get(this, &view, &Expr::usize(0), true))),
    ("last_mut", |this, view, _| Ok(get(this, &view, &view.len().binary(Sub, &Expr::usize(1)), true))),
    ("contains", |this, view, arguments| {
        let wanted = this.memory.peel(arguments[0].clone())?;
        let wanted = this.memory.freeze(&wanted)?;
        let is_named = |part: &Value| match part {
            Value::Leaf(leaf) => !leaf.expr.ty().users_types().is_empty(),
            _ => part.kind().and_then(RecordKind::name).is_some(),
        };
        if wanted.any(&is_named) {
            return this
                .refuse("on the GPU `contains` looks for numbers: for a struct or an enum, use `.iter().any(..)`");
        }
        let is_wanted = |this: &mut Lowering, item| this.comparison(Eq, item, wanted, None);
        let found = position(this, &Iter::elements(view, false), is_wanted)?;
        Ok(this.memory.is_some(&found)?.into())
    }),
    ("partition_point", |this, view, arguments| partition_point(this, &view, &arguments[0])),
    ("split_at", |this, view, arguments| Ok(Value::tuple(halves(this, &view, arguments)?.map(View::borrowed)))),
    ("split_at_mut", |this, view, arguments| Ok(Value::tuple(halves(this, &view, arguments)?.map(View::lent)))),
    ("fill", |this, view, arguments| {
        let value = this.memory.freeze(&arguments[0])?;
        this.check_clone_copies(&value)?;
        this.count_to(view.len(), |this, position| this.memory.store(&view.element(&position), &value))
            .map(|()| Value::UNIT)
    }),
    ("swap", |this, view, arguments| {
        let (a, b) = (this.memory.element(&view, &arguments[0])?, this.memory.element(&view, &arguments[1])?);
        this.memory.swap(a, b).map(|()| Value::UNIT)
    }),
    ("reverse", |this, view, _| {
        let (half, last) = (view.len().binary(Div, &Expr::usize(2)), view.len().binary(Sub, &Expr::usize(1)));
        this.count_to(half, |this, position| {
            this.memory.swap(view.element(&position), view.element(&last.binary(Sub, &position)))
        })?;
        Ok(Value::UNIT)
    }),
    ("copy_from_slice", |this, view, arguments| {
        let source = this.memory.view(arguments[0].clone())?;
        let text = message(|from, to| {
            format!("copy_from_slice: source slice length ({from}) does not match destination slice length ({to})")
        });
        let is_as_long =
            if source.len() == view.len() { Expr::bool(true) } else { source.len().binary(Eq, &view.len()) };
        this.memory.builder.require(
            is_as_long,
            "the lengths in `copy_from_slice`",
            vec![source.len(), view.len()],
            text,
        )?;
        this.memory.copy(&view, &source).map(|()| Value::UNIT)
    }),
    ("load", |this, view, arguments| {
        let ty = this.memory.stored_type(arguments.result_type())?;
        this.memory.wide_load(&view, &arguments[0], ty)
    }),
    ("store", |this, view, arguments| {
        this.memory.wide_store(&view, &arguments[0], &arguments[1]).map(|()| Value::UNIT)
    }),
    ("map", |this, view, arguments| {
        let len = view.len().as_word().unwrap_or(0) as usize;
        if len > MOST_UNROLLED {
            return this
                .filled_array(len, None, |this, position| this.invoke(&arguments[0], vec![view.element(&position)]));
        }
        let elements = (0..len).map(|position| {
            let mapped = this.invoke(&arguments[0], vec![view.element(&Expr::usize(position))])?;
            this.memory.freeze(&mapped)
        });
        match &elements.collect::<Flow<Vec<_>>>()?[..] {
            [] => this.refuse("on the GPU `map` needs an array of at least one element"),
            elements => this.memory.array(elements),
        }
    }),
];

pub fn positive(this: &mut Lowering, arguments: Arguments, message: &'static str) -> Flow<Expr> {
    let size = this.memory.frozen_number(&arguments[0])?;
    this.memory.builder.require(
        size.binary(Ne, &Expr::usize(0)),
        "the step or size",
        Vec::new(),
        Message::Text(message),
    )?;
    Ok(size)
}

/// `count.div_ceil(size)`.
pub fn groups(count: &Expr, size: &Expr) -> Expr {
    count.binary(Div, size).binary(Add, &count.binary(Rem, size).binary(Min, &Expr::usize(1)))
}

fn row(this: &mut Lowering, view: &View, arguments: Arguments) -> Flow<View> {
    let row = this.memory.frozen_number(&arguments[0])?;
    this.memory.builder.require_index(&view.start, &row, &view.shape[0])?;
    Ok(view.part(&row.binary(Mul, &view.shape[1]), view.shape[1].clone()))
}

fn chunks(this: &mut Lowering, view: View, arguments: Arguments, exact: bool, refer: fn(View) -> Value) -> Flow {
    let (size, len) = (positive(this, arguments, "chunk size must be non-zero")?, view.len());
    let count = if exact { len.binary(Div, &size) } else { groups(&len, &size) };
    let chunk = move |_: &mut Lowering, position: &Expr| {
        let first = position.binary(Mul, &size);
        Ok(refer(view.part(&first, if exact { size.clone() } else { size.binary(Min, &len.binary(Sub, &first)) })))
    };
    Ok(Value::Iter(Iter::new(count, chunk).into()))
}

fn get(this: &mut Lowering, view: &View, index: &Expr, mutable: bool) -> Value {
    let holds = index.binary(Lt, &view.len());
    let element = Value::at(view.start.index(index), &[Guard { holds: holds.clone(), check: None }]);
    Value::option(holds, this.memory.borrow(element, mutable))
}

/// A binary search that tests the same elements as [`Mem::partition_point`](crate::Mem::partition_point) does on the
/// simulator.
fn partition_point(this: &mut Lowering, view: &View, is_before: &Value) -> Flow {
    let low = this.memory.accumulator("low", &Expr::usize(0).into())?;
    let (high, exit) = (this.memory.accumulator("high", &view.len().into())?, this.memory.exit());
    let round = |this: &mut Lowering| {
        let (from, to) = (this.memory.scalar_of(&low)?, this.memory.scalar_of(&high)?);
        this.when(from.binary(Ge, &to), |this| this.memory.leave(exit, &Value::UNIT))?;
        let middle = this
            .memory
            .builder
            .frozen_as("middle", from.binary(Add, &to.binary(Sub, &from).binary(Div, &Expr::usize(2))));
        let element = this.memory.borrow(view.element(&middle), false);
        let is_before = this.invoke(is_before, vec![element])?;
        let is_before = this.memory.scalar_of(&is_before)?;
        let go_up = |this: &mut Lowering| {
            this.memory.store(&low, &middle.binary(Add, &Expr::usize(1)).into()).map(|()| Value::UNIT)
        };
        this.branch(is_before, go_up, |this| this.memory.store(&high, &middle.clone().into()).map(|()| Value::UNIT))
    };
    let (body, _) = this.in_rounds(|this| this.nested(round))?;
    this.memory.builder.emit(Stmt::Loop { label: exit.label, body });
    Ok(low)
}

fn halves(this: &mut Lowering, view: &View, arguments: Arguments) -> Flow<[View; 2]> {
    let middle = this.memory.frozen_number(&arguments[0])?;
    this.memory.builder.require(
        middle.binary(Le, &view.len()),
        "the place to split at",
        Vec::new(),
        Message::Text("mid > len"),
    )?;
    Ok([view.part(&Expr::usize(0), middle.clone()), view.part(&middle, view.len().binary(Sub, &middle))])
}
