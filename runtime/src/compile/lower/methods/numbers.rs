//! The functions of the number types and of `core`, and the few methods that fit no other table.

use super::orderings::COMPARISONS;
use super::{Arguments, MethodRow, find};
use crate::compile::ir::{BinaryOp, Expr, Location, Message, Scalar};
use crate::compile::lower::memory::MemoryModel;
use crate::compile::lower::value::{Function, RecordKind, Value};
use crate::compile::lower::{Flow, Lowering};
use crate::compile::numbers::{self, Outcome};
use crate::compile::sizing::MethodResult;
use warpsmith_syntax::HoleId;

pub const ROWS: &[MethodRow<Value>] = &[
    ("clone", |this, value, _| this.memory.cloned(value)),
    ("from", |this, _, _| this.refuse("`from` is not a method")),
    ("default", |this, _, _| this.refuse("`default` is not a method")),
    ("into", |this, value, arguments| match arguments.result_type().and_then(|ty| ty.as_scalar()) {
        Some(target) => Ok(this.memory.scalar_of(&value)?.cast(target).into()),
        None => this.refuse("on the GPU `into` only converts between numbers"),
    }),
    ("try_into", |this, value, arguments| {
        let (Some(target), Value::Leaf(_)) = (arguments.number_in_result(), &value) else {
            return this.refuse("on the GPU `try_into` only converts between numbers");
        };
        let number = this.memory.frozen_number(&value)?;
        let converted = if target == Scalar::Bool {
            number.binary(BinaryOp::Ne, &Expr::word(number.scalar(), 0))
        } else {
            number.cast(target)
        };
        Ok(Value::option(fits(&number, target), converted.into()))
    }),
    ("then_some", |this, flag, arguments| {
        let flag = this.memory.scalar_of(&flag)?;
        this.some_or_dropped(flag, arguments[0].clone())
    }),
    ("then", |this, flag, arguments| {
        let flag = this.memory.scalar_of(&flag)?;
        this.some_if(flag, |this| this.invoke(&arguments[0], Vec::new()))
    }),
    ("contains", |this, range, arguments| {
        let Value::Record(RecordKind::Range { inclusive }, ends) = this.memory.freeze(&range)? else {
            return this.refuse("on the GPU only ranges, slices and arrays have `contains`");
        };
        let (item, mut inside) = (this.memory.freeze(&arguments[0])?, Expr::bool(true));
        for (end, op) in ends
            .iter()
            .zip([BinaryOp::Ge, if inclusive { BinaryOp::Le } else { BinaryOp::Lt }])
            .filter(|(end, _)| !end.is_unit())
        {
            inside = inside.binary(BinaryOp::And, &this.comparison(op, item.clone(), end.clone(), None)?);
        }
        Ok(inside.into())
    }),
];

/// Whether `number` fits the type `target`. Only a conversion between integers can fail.
fn fits(number: &Expr, target: Scalar) -> Expr {
    let ty = number.scalar();
    if ty.is_float() || target.is_float() {
        return Expr::bool(true);
    }
    let ((least, greatest), (low, high)) = (ty.range(), target.range());
    let bounds = [(least < low, BinaryOp::Ge, low), (greatest > high, BinaryOp::Le, high)];
    let tests = bounds.into_iter().filter(|bound| bound.0).map(|(_, op, end)| number.binary(op, &Expr::int(ty, end)));
    tests.fold(Expr::bool(true), |all, test| all.binary(BinaryOp::And, &test))
}

impl Lowering {
    pub(in crate::compile::lower) fn function(
        &mut self,
        at: Location,
        name: &'static str,
        owner: Option<HoleId>,
        callee: Option<HoleId>,
    ) -> Flow {
        self.memory.builder.at = at;
        if let Some(callee) = callee.and_then(|hole| self.frame.callee_in(hole)) {
            return Ok(Value::Function(Function::Marked { at, callee, callers: self.callers.clone() }.into()));
        }
        let built_in = |owner| Ok(Value::Function(Function::BuiltIn { at, name, owner }.into()));
        let Some(owner) = owner else { return built_in(None) };
        self.check_is_not_from_a_bound(name)?;
        match self.frame.scalar_in(owner) {
            None => self.refuse(format!("on the GPU only a number type has `{name}`")),
            ty => built_in(ty),
        }
    }

    /// A function of the number type `owner`, or else of `core::cmp` or `core::mem`.
    pub(in crate::compile::lower) fn core_function(
        &mut self,
        name: &str,
        owner: Option<Scalar>,
        arguments: Vec<Value>,
    ) -> Flow {
        match (name, owner, &arguments[..]) {
            ("swap", None, [Value::Leaf(_), _] | [_, Value::Leaf(_)]) | ("replace", None, [Value::Leaf(_), _]) => {
                self.refuse("on the GPU `min` and `max` give a number, not a `&mut`: choose the reference with an `if`")
            }
            ("swap", None, [a, b]) => {
                let (a, b) = (self.memory.dereferenced(a.clone())?, self.memory.dereferenced(b.clone())?);
                self.memory.swap(a, b).map(|()| Value::UNIT)
            }
            ("replace", None, [place, value]) => {
                let place = self.memory.dereferenced(place.clone())?;
                let old = self.memory.moved_out(&place)?;
                self.memory.store(&place, value).map(|()| old)
            }
            ("drop", None, [_]) => Ok(Value::UNIT),
            ("default", Some(ty), []) => Ok(Expr::word(ty, 0).into()),
            ("from", Some(ty), [value]) => Ok(self.memory.scalar_of(value)?.cast(ty).into()),
            (_, _, values) => match (find(COMPARISONS, name), values) {
                (Some(compare), [left, values @ ..]) => compare(self, left.clone(), Arguments { values, extra: None }),
                _ => number_function(&mut self.memory, name, owner, arguments),
            },
        }
    }
}

fn number_function(memory: &mut MemoryModel, name: &str, owner: Option<Scalar>, arguments: Vec<Value>) -> Flow {
    if arguments.iter().any(|argument| argument.any(&|part| matches!(part, Value::Record(..)))) {
        return memory.refuse(format!("on the GPU `{name}` works only on numbers"));
    }
    let mut scalars = memory.scalars(&Value::tuple(arguments))?;
    let owner = owner.or(scalars.first().map(Expr::scalar)).unwrap_or(Scalar::U64);
    // A result that is one operation on the arguments uses each just once, so the arguments need no variables.
    let mut applied = numbers::apply(name, owner, &scalars);
    if !matches!(&applied, Some(numbers::Applied { requires, result: Outcome::One(call) }) if requires.is_empty() && call.operands().into_iter().eq(&scalars))
    {
        scalars = scalars.into_iter().map(|scalar| memory.builder.repeatable("operand", scalar)).collect();
        applied = numbers::apply(name, owner, &scalars);
    }
    let Some(applied) = applied else {
        return memory.refuse(format!("`{}` has no `{name}` on the GPU", owner.rust_name()));
    };
    // A part that is no larger than an argument may be that argument, or lie inside it.
    let largest = scalars.iter().map(Expr::size).fold(1, usize::max);
    for (part, value) in applied.result.parts().into_iter().enumerate().filter(|(_, value)| value.size() > largest) {
        let result = MethodResult { name: name.into(), owner, arguments: scalars.clone(), part };
        memory.declared.sized.methods.insert(value.id(), result);
    }
    for (holds, message) in applied.requires {
        memory.builder.require(holds, format!("the arguments of `{name}`"), Vec::new(), Message::Text(message))?;
    }
    match applied.result {
        Outcome::One(value) => Ok(value.into()),
        Outcome::Tuple(parts) => Ok(Value::tuple(parts.into_iter().map(Value::from))),
        Outcome::Option { is_some, value } => Ok(Value::option(is_some, value.into())),
        Outcome::Array(parts) => memory.array(&parts.into_iter().map(Value::from).collect::<Vec<_>>()),
    }
}
