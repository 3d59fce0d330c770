//! Sends each kind of expression to its rule, and holds the rules for those that only build a value.

use super::value::{Kind, Value};
use super::{Flow, Lowering, Stop};
use crate::compile::input::Ty;
use crate::compile::ir::{self, Init, Scalar, Type};
use warpsmith_syntax::{Expr, HoleId};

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

    /// `context` is the type of a literal that has none of its own.
    pub(super) fn value_in(&mut self, expr: &'static Expr, context: Option<Scalar>) -> Flow {
        self.within_limits(|this| this.by_its_rule(expr, context))
    }

    fn by_its_rule(&mut self, expr: &'static Expr, context: Option<Scalar>) -> Flow {
        match expr {
            Expr::Number { digits, ty } => Ok(self.number(digits, ty, context).into()),
            Expr::Local(_) | Expr::Resolved(_) | Expr::Field { .. } | Expr::Index { .. } | Expr::Deref(_) => {
                let place = self.place(expr, false)?;
                self.taken(place)
            }
            Expr::Unknown { at, name } => {
                self.at = *at;
                self.refuse(format!(
                    "`{name}` is not a variable: name a constant in capitals, and call a function in a closure"
                ))
            }
            Expr::Refused => unreachable!("the macros gave a compile error"),
            Expr::Constant(hole) => self.constant(*hole),
            Expr::Zero(hole) => self.zero(self.type_in(*hole)),
            Expr::Some(payload) => Ok(Value::option(ir::Expr::bool(true), self.value(&payload[0])?)),
            Expr::Tuple(parts) => Ok(Value::tuple(self.in_order_with(parts, |_| context)?)),
            Expr::Array(elements) => {
                let elements = self.in_order_with(elements, |first| first.and_then(scalar_type))?;
                self.array(&elements)
            }
            Expr::Repeat { element, ty: hole } => self.repeat(element, *hole),
            Expr::Generate { closure, ty: hole } => {
                let closure = self.value(closure)?;
                self.consuming(std::slice::from_ref(&closure), |this| {
                    this.filled_array(this.length_in(*hole), Some(*hole), |this, position| {
                        this.invoke(&closure, vec![position.into()])
                    })
                })
            }
            Expr::Struct { ty: hole, names, values } => self.structure(*hole, names, values),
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
                Ok(self.borrow(place, *mutable))
            }
            Expr::Slice { mutable, value } => {
                let value = self.value(value)?;
                self.slice(value, *mutable)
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
            Expr::Function { at, name, owner } => self.function(*at, name, *owner),
            Expr::Invoke { callee, arguments } => {
                let (callee, arguments) = (self.place(callee, false)?, self.in_order(arguments)?);
                self.invoke(&callee, arguments)
            }
            Expr::Call { at, callee, arguments } => self.call(*at, *callee, arguments),
            Expr::Method(method) => self.method(method),
            Expr::Fixed { at, is_shared, name, ty, shape } => self.fixed_array(*at, *is_shared, name, *ty, shape),
            Expr::Dynamic(number) => Ok(self.dynamic[*number].clone()),
            Expr::Report { at, report, message, shown: values } => {
                self.report(*at, report, *message, values).map(|()| Value::UNIT)
            }
        }
    }

    /// The number in `value`, also behind references.
    pub(super) fn scalar_of(&mut self, value: &Value) -> Flow<ir::Expr> {
        match self.peel(value.clone())? {
            Value::Leaf(leaf) if !leaf.is_array() => Ok(self.load(&leaf)),
            _ => self.refuse("on the GPU this works only on a number or a `bool`, and `Deref` is not followed"),
        }
    }

    pub(super) fn scalar_in(&self, hole: HoleId) -> Option<Scalar> {
        self.type_in(hole).stored()?.as_scalar()
    }

    pub(super) fn stored_type(&self, ty: Option<Type>) -> Flow<Type> {
        ty.map_or_else(|| self.refuse("on the GPU an array cannot hold references, slices, ranges or closures"), Ok)
    }

    /// There is at least one element.
    pub(super) fn array(&mut self, elements: &[Value]) -> Flow {
        if elements.iter().any(|element| matches!(element, Value::Array(_))) {
            return self.refuse(
                "on the GPU an array cannot hold local or shared arrays: exchange two variables with `mem::swap`, or \
                 declare one array with a further axis",
            );
        }
        let element = self.stored_type(elements.iter().find_map(Value::stored_type))?;
        let scalars =
            element.as_scalar().map(|_| elements.iter().map(|element| self.scalar_of(element)).collect::<Flow<_>>());
        let scalars: Option<Vec<_>> = scalars.transpose()?;
        let is_filled = scalars.is_some();
        let var = self.declare("array", element.array(elements.len()), scalars.clone().map_or(Init::Later, Init::List));
        self.builder.states[var.0].elements = scalars.unwrap_or_default();
        let array = self.kernel.place(var);
        for (position, element) in elements.iter().enumerate().filter(|_| !is_filled) {
            self.fill(&array.index(&ir::Expr::usize(position)).into(), element)?;
        }
        Ok(array.into())
    }

    fn repeat(&mut self, element: &'static Expr, hole: HoleId) -> Flow {
        let element = self.value(element)?;
        let element = self.freeze(&element)?;
        if element.leaves().iter().all(|(_, leaf)| leaf.expr.as_word() == Some(0) || self.is_zero_array(&leaf.expr)) {
            let ty = self.stored_type(self.type_in(hole).stored())?;
            return Ok(self.local_array(self.depth(), ty, Init::Zero)?.into());
        }
        self.filled_array(self.length_in(hole), Some(hole), |_, _| Ok(element))
    }

    fn length_in(&self, hole: HoleId) -> usize {
        let Ty::Array(_, len) = self.type_in(hole) else { unreachable!("rustc saw an array") };
        *len
    }

    /// An array that a loop fills. Unless `hole` tells its type, the element does.
    pub(super) fn filled_array(
        &mut self,
        len: usize,
        hole: Option<HoleId>,
        element: impl FnOnce(&mut Self, ir::Expr) -> Flow,
    ) -> Flow {
        let depth = self.depth();
        let ty = hole.map(|hole| self.stored_type(self.type_in(hole).stored())).transpose()?;
        let mut array = ty.map(|ty| self.local_array(depth, ty, Init::Later)).transpose()?;
        self.in_rounds(|this| {
            this.count_to(ir::Expr::usize(len), |this, position| {
                let element = element(this, position.clone())?;
                let array = match &mut array {
                    Some(array) => array,
                    None => array.insert(this.local_array(
                        depth,
                        this.stored_type(element.stored_type())?.array(len),
                        Init::Later,
                    )?),
                };
                this.fill(&array.index(&position).into(), &element)
            })
        })?;
        array.map(Value::from).ok_or(Stop::Diverged)
    }

    fn local_array(&mut self, depth: usize, ty: Type, init: Init) -> Flow<ir::Expr> {
        self.check_local_size(ty.size())?;
        let is_written = matches!(init, Init::Later);
        let var = self.declare_at(depth, "array", ty, init);
        self.kernel.variables[var.0].mutable = is_written;
        Ok(self.kernel.place(var))
    }

    /// Whether `array` is the `[0; n]` that was declared just now.
    fn is_zero_array(&self, array: &ir::Expr) -> bool {
        let last = self.builder.open.last().and_then(|statements| statements.last());
        matches!(last, Some(ir::Stmt::Let(var, Init::Zero)) if array.as_var() == Some(*var) && !self.kernel.variable(*var).mutable)
    }

    fn structure(&mut self, hole: HoleId, names: &[String], values: &'static [Expr]) -> Flow {
        let Ty::Data(Type::Struct(layout)) = self.type_in(hole) else {
            return self.refuse("only a struct with #[derive(DeviceCopy)] can be built on the GPU");
        };
        if let ir::StructKind::Enum(_) = layout.kind {
            return self.refuse("on the GPU a variant has no braces: write it as in `Kind::First`");
        }
        let values = self.in_order(values)?;
        let field = |(position, field): (usize, &ir::Field)| match (
            names.iter().position(|name| *name == field.name),
            values.last(),
        ) {
            (Some(given), _) => values[given].clone(),
            (None, Some(Value::Record(_, base))) => base[position].clone(),
            _ => unreachable!("rustc saw a value for each field"),
        };
        Ok(Value::Record(Kind::of(layout), layout.fields.iter().enumerate().map(field).collect()))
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
        Ok(Value::Record(Kind::Range { inclusive }, ends.into()))
    }
}
