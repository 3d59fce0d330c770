//! The functions of the number types and of `core`, and the few methods that fit no other table.

use super::Row;
use crate::ir::{BinaryOp, Expr, Message, Scalar};
use crate::lower::value::{Kind, Value};
use crate::lower::{Flow, Lowering};
use crate::numbers::{self, Outcome};

pub const ROWS: &[Row<Value>] = &[
    ("clone", |_, value, _| Ok(value)),
    ("from", |this, _, _| this.refuse("`from` is not a method")),
    ("default", |this, _, _| this.refuse("`default` is not a method")),
    ("into", |this, value, arguments| match arguments.result_type().and_then(|ty| ty.as_scalar()) {
        Some(target) => Ok(this.scalar_of(&value)?.cast(target).into()),
        None => this.refuse("on the GPU `into` only converts between numbers"),
    }),
    ("then_some", |this, flag, arguments| Ok(Value::option(this.scalar_of(&flag)?, arguments[0].clone()))),
    ("then", |this, flag, arguments| {
        let flag = this.scalar_of(&flag)?;
        this.some_if(flag, |this| this.invoke(&arguments[0], Vec::new()))
    }),
    ("contains", |this, range, arguments| {
        let Value::Record(Kind::Range { inclusive }, ends) = this.freeze(&range)? else {
            return this.refuse("on the GPU only a range has `contains`: for a slice, use `.iter().any(..)`");
        };
        let (item, mut inside) = (this.freeze(&arguments[0])?, Expr::bool(true));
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

impl Lowering {
    /// A function of the number type `owner`, or else of `core::cmp` or `core::mem`.
    pub(in crate::lower) fn core_function(&mut self, name: &str, owner: Option<Scalar>, arguments: Vec<Value>) -> Flow {
        match (name, owner, &arguments[..]) {
            ("swap", None, [a, b]) => {
                let (a, b) = (self.dereferenced(a.clone())?, self.dereferenced(b.clone())?);
                self.swap(a, b).map(|()| Value::UNIT)
            }
            ("replace", None, [place, value]) => {
                let place = self.dereferenced(place.clone())?;
                let old = self.freeze(&place)?;
                self.store(&place, value).map(|()| old)
            }
            ("default", Some(ty), []) => Ok(Expr::word(ty, 0).into()),
            ("from", Some(ty), [value]) => Ok(self.scalar_of(value)?.cast(ty).into()),
            _ => self.number_function(name, owner, arguments),
        }
    }

    pub(super) fn swap(&mut self, a: Value, b: Value) -> Flow<()> {
        let places = Value::tuple([self.borrow(a, true), self.borrow(b, true)]);
        let Value::Record(_, pinned) = self.freeze(&places)? else { unreachable!("a tuple was made") };
        // A view or a reference is replaced in its own variables, which freezing would copy.
        let Value::Record(_, given) = places else { unreachable!("a tuple was made") };
        let is_data = given.iter().all(|place| matches!(place, Value::Ref(place) if place.to.stored_type().is_some()));
        let [a, b] = [0, 1].map(|side| if is_data { pinned[side].clone() } else { given[side].clone() });
        let (a, b) = (self.dereferenced(a)?, self.dereferenced(b)?);
        let old = self.freeze(&a)?;
        self.store(&a, &b)?;
        self.store(&b, &old)
    }

    fn number_function(&mut self, name: &str, owner: Option<Scalar>, arguments: Vec<Value>) -> Flow {
        if arguments.iter().any(|argument| argument.any(&|part| matches!(part, Value::Record(..)))) {
            return self.refuse(format!("on the GPU `{name}` works only on numbers"));
        }
        let scalars = self.scalars(&Value::tuple(arguments))?;
        let owner = owner.or(scalars.first().map(Expr::scalar)).unwrap_or(Scalar::U64);
        // An argument that the result uses just once can stay in place.
        let mut applied = numbers::apply(name, owner, &scalars);
        if !matches!(&applied, Some(numbers::Applied { requires, result: Outcome::One(call) }) if requires.is_empty() && call.operands().into_iter().eq(&scalars))
        {
            let scalars: Vec<_> = scalars.into_iter().map(|scalar| self.repeatable("operand", scalar)).collect();
            applied = numbers::apply(name, owner, &scalars);
        }
        let Some(applied) = applied else {
            return self.refuse(format!("`{}` has no `{name}` on the GPU", owner.rust_name()));
        };
        for (holds, message) in applied.requires {
            self.require(holds, format!("the arguments of `{name}`"), Vec::new(), Message::Text(message))?;
        }
        match applied.result {
            Outcome::One(value) => Ok(value.into()),
            Outcome::Tuple(parts) => Ok(Value::tuple(parts.into_iter().map(Value::from))),
            Outcome::Option { is_some, value } => Ok(Value::option(is_some, value.into())),
            Outcome::Array(parts) => self.array(&parts.into_iter().map(Value::from).collect::<Vec<_>>()),
        }
    }
}
