//! Dispatches on the kind of an expression, and lowers the kinds that only build a value, such as structs and ranges.

use super::value::{RecordKind, Value};
use super::{Flow, Lowering};
use crate::compile::input::RustType;
use crate::compile::ir::{self, Scalar, Type};
use warpsmith_syntax::{Expr, HoleId};

/// An expression with more nodes than this is put in a variable.
const MOST_NODES: usize = 256;

/// The type of a number, also behind references.
pub fn scalar_type(value: &Value) -> Option<Scalar> {
    match value {
        Value::Leaf(leaf) => leaf.expr.ty().as_scalar(),
        Value::Ref(reference) => scalar_type(&reference.to),
        _ => None,
    }
}

impl Lowering {
    pub(super) fn value(&mut self, expr: &'static Expr) -> Flow {
        self.value_in(expr, None)
    }

    /// Lowers `expr`. A literal without a type of its own gets the type `context`.
    pub(super) fn value_in(&mut self, expr: &'static Expr, context: Option<Scalar>) -> Flow {
        self.memory.builder.enter_expression()?;
        let value = self.by_its_rule(expr, context);
        self.memory.builder.leave_expression();
        match value? {
            Value::Leaf(leaf) if leaf.expr.size() > MOST_NODES => self.memory.freeze(&Value::Leaf(leaf)),
            value => Ok(value),
        }
    }

    fn by_its_rule(&mut self, expr: &'static Expr, context: Option<Scalar>) -> Flow {
        match expr {
            Expr::Number { digits, ty } => Ok(self.frame.number(digits, ty, context).into()),
            Expr::Local(_) | Expr::Resolved(_) | Expr::Field { .. } | Expr::Index { .. } | Expr::Deref(_) => {
                let place = self.place(expr, false)?;
                self.memory.taken(place)
            }
            Expr::Unknown { at, name } => {
                self.memory.builder.at = *at;
                self.refuse(format!(
                    "`{name}` is not a variable: name a constant in capitals, and call a function in a closure"
                ))
            }
            Expr::Refused => unreachable!("the macros gave a compile error"),
            Expr::Constant(hole) => self.memory.constant(self.frame.hole(*hole)),
            Expr::Zero(hole) => self.memory.zero(self.frame.type_in(*hole)),
            Expr::Some(payload) => Ok(Value::option(ir::Expr::bool(true), self.value(&payload[0])?)),
            Expr::Tuple(parts) => Ok(Value::tuple(self.in_order_with(parts, |_| context)?)),
            Expr::Array(elements) => {
                let elements = self.in_order_with(elements, |first| first.and_then(scalar_type))?;
                self.memory.array(&elements)
            }
            Expr::Repeat { element, ty: hole } => self.repeat(element, *hole),
            Expr::Generate { closure, ty: hole } => {
                let closure = self.value(closure)?;
                self.consuming(std::slice::from_ref(&closure), |this| {
                    this.filled_array(this.frame.length_in(*hole), Some(*hole), |this, position| {
                        this.invoke(&closure, vec![position.into()])
                    })
                })
            }
            Expr::Struct { ty: hole, name, names, values } => self.structure(*hole, name, names, values),
            Expr::Range { start, end, inclusive } => self.range(start.as_deref(), end.as_deref(), *inclusive, context),
            Expr::Unary { at, operator, operand, overload } => self.unary(*at, operator, operand, *overload),
            Expr::Binary { at, operator, left, right, overload } => {
                self.binary(*at, operator, [left, right], *overload)
            }
            Expr::And { left, right } | Expr::Or { left, right } => {
                let left = self.condition(left)?;
                Ok(self.short_circuit(left, matches!(expr, Expr::And { .. }), |this| this.condition(right))?.into())
            }
            Expr::Cast { operand, target } => self.cast(operand, target),
            Expr::Borrow { mutable, place } => {
                let place = self.place(place, *mutable)?;
                Ok(self.memory.borrow(place, *mutable))
            }
            Expr::Slice { mutable, value } => {
                let value = self.value(value)?;
                self.memory.slice(value, *mutable)
            }
            Expr::Assign { place, value } => self.assignment(place, value).map(|()| Value::UNIT),
            Expr::Update { at, operator, place, value, overload } => {
                self.update(*at, operator, place, value, *overload)
            }
            Expr::Destructure { pattern, value } => self.destructure(pattern, value).map(|()| Value::UNIT),
            Expr::Block(block) => self.block(block),
            Expr::Labelled(block) => self.labelled(|this, exit| this.with_target(exit, |this| this.block(block))),
            Expr::If { condition, then, otherwise } => self.conditional(condition, then, otherwise.as_deref()),
            Expr::Let { .. } => self.refuse("a `let` is a condition only in an `if`, a `while` or a guard"),
            Expr::Match { subject, arms } => self.choice(subject, arms),
            Expr::Loop(body) => self.repetition(None, body),
            Expr::While { condition, body } => self.repetition(Some(condition), body),
            Expr::For { unroll, pattern, items, body } => {
                self.scoped(|this| this.for_loop(*unroll, pattern, items, body))
            }
            Expr::Break { .. } | Expr::Continue { .. } | Expr::Return(_) | Expr::Try(_) => self.jump(expr),
            Expr::Closure { is_move, parameters, result, body } => self.closure(*is_move, parameters, *result, body),
            Expr::Function { at, name, owner, callee } => self.function(*at, name, *owner, *callee),
            Expr::Invoke { callee, arguments } => {
                let (callee, arguments) = (self.place(callee, false)?, self.in_order(arguments)?);
                self.invoke(&callee, arguments)
            }
            Expr::Call { at, callee, arguments } => self.call(*at, *callee, arguments),
            Expr::Method(method) => self.method(method),
            Expr::Standard { at, overload, call } => self.standard_call(*at, *overload, call),
            Expr::Declare(declaration) => self.declared_array(declaration),
            Expr::Dynamic(number) => Ok(self.dynamic[*number].clone()),
            Expr::Report { at, report, message, shown: values } => {
                self.report(*at, report, *message, values).map(|()| Value::UNIT)
            }
        }
    }

    fn structure(&mut self, hole: HoleId, name: &str, names: &[String], values: &'static [Expr]) -> Flow {
        let values = self.in_order(values)?;
        let field = |position: usize, field: &str| match (names.iter().position(|name| name == field), values.last()) {
            (Some(given), _) => values[given].clone(),
            (None, Some(Value::Record(_, base))) => base[position].clone(),
            _ => unreachable!("rustc saw a value for each field"),
        };
        match self.frame.type_in(hole) {
            RustType::Device(ty) => self.memory.constructed(ty, name, &field),
            RustType::Data(Type::Struct(layout)) if layout.kind == ir::StructKind::Named => {
                let fields = layout.fields.iter().enumerate().map(|(position, known)| field(position, &known.name));
                Ok(Value::Record(RecordKind::of(layout), fields.collect()))
            }
            RustType::Data(_) => self.refuse("on the GPU a variant has no braces: write it as in `Kind::First`"),
            _ => self.refuse("only a struct with #[derive(DeviceCopy)] or #[device] can be built on the GPU"),
        }
    }

    fn range(
        &mut self,
        start: Option<&'static Expr>,
        end: Option<&'static Expr>,
        inclusive: bool,
        context: Option<Scalar>,
    ) -> Flow {
        let mut end_value = |end: Option<&'static Expr>| end.map_or(Ok(Value::UNIT), |end| self.value_in(end, context));
        let ends = match (start, end) {
            (Some(start), Some(end)) => self.pair([start, end], context)?,
            _ => [end_value(start)?, end_value(end)?],
        };
        Ok(Value::Record(RecordKind::Range { inclusive }, ends.into()))
    }
}
