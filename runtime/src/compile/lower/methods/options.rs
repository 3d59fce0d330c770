//! The methods of `Option`.

use super::MethodRow;
use crate::compile::input::Hole;
use crate::compile::ir::{BinaryOp, Expr, Message};
use crate::compile::lower::memory::owners_in;
use crate::compile::lower::value::Value;
use crate::compile::lower::{Flow, Lowering, Stop};

/// A frozen `Option`.
pub struct Optional {
    is_some: Expr,
    /// `Err(Stop::Diverged)` for a [`Value::none`], whose payload is never used, since its `is_some` is false.
    payload: Flow,
}

pub const ROWS: &[MethodRow<Optional>] = &[
    ("is_some", |_, option, _| Ok(option.is_some.into())),
    ("is_none", |_, option, _| Ok(option.is_some.not().into())),
    ("unwrap", |this, option, _| {
        let message = Message::Text("called `Option::unwrap()` on a `None` value");
        this.memory.builder.require(option.is_some, "the `unwrap`", Vec::new(), message).and(option.payload)
    }),
    ("expect", |this, option, arguments| {
        let Some(Hole::Message(message)) = arguments.extra else {
            return this.refuse("on the GPU `expect` takes a string literal");
        };
        this.memory.builder.require(option.is_some, "the `expect`", Vec::new(), message.clone()).and(option.payload)
    }),
    ("unwrap_or_default", |this, option, arguments| {
        let zero = arguments.result_type().and_then(|ty| ty.as_scalar()).map(|ty| Expr::word(ty, 0).into());
        let number = this.memory.scalar_of(&option.payload.ok().or(zero).unwrap_or(Value::UNIT))?;
        Ok(option.is_some.select(&number, &Expr::word(number.scalar(), 0)).into())
    }),
    ("unwrap_or", |this, option, arguments| {
        this.branch(option.is_some, |_| option.payload, |_| Ok(arguments[0].clone()))
    }),
    ("unwrap_or_else", |this, option, arguments| {
        this.branch(option.is_some, |_| option.payload, |this| this.invoke(&arguments[0], Vec::new()))
    }),
    ("ok_or", |this, option, arguments| {
        let ty = arguments.result_device_type();
        this.branch(
            option.is_some,
            |this| this.result_of(ty, "Ok", option.payload?),
            |this| this.result_of(ty, "Err", arguments[0].clone()),
        )
    }),
    ("or", |this, option, arguments| {
        this.branch(
            option.is_some,
            |_| Ok(Value::option(Expr::bool(true), option.payload?)),
            |_| Ok(arguments[0].clone()),
        )
    }),
    ("map", |this, option, arguments| {
        this.some_if(option.is_some, |this| this.invoke(&arguments[0], vec![option.payload?]))
    }),
    ("map_or", |this, option, arguments| {
        this.branch(
            option.is_some,
            |this| this.invoke(&arguments[1], vec![option.payload?]),
            |_| Ok(arguments[0].clone()),
        )
    }),
    ("and_then", |this, option, arguments| {
        this.or_none(option.is_some, |this| this.invoke(&arguments[0], vec![option.payload?]))
    }),
    ("is_some_and", |this, option, arguments| Ok(this.passes(option.is_some, &arguments[0], option.payload)?.into())),
    ("is_none_or", |this, option, arguments| {
        let holds = this.passes(option.is_some.clone(), &arguments[0], option.payload)?;
        Ok(option.is_some.not().binary(BinaryOp::Or, &holds).into())
    }),
    ("filter", |this, option, arguments| {
        let Ok(payload) = option.payload else { return Ok(Value::none()) };
        let borrowed = this.memory.borrow(payload.clone(), false);
        let passes = this.passes(option.is_some, &arguments[0], Ok(borrowed))?;
        this.some_or_dropped(passes, payload)
    }),
    ("copied", |this, option, _| copied(this, option, |this, payload| this.memory.copied(payload))),
    ("cloned", |this, option, _| copied(this, option, Lowering::clone_of_referent)),
];

fn copied(this: &mut Lowering, option: Optional, copy: fn(&mut Lowering, Value) -> Flow) -> Flow {
    if matches!(&option.payload, Ok(Value::Leaf(_) | Value::Record(..))) {
        return this.refuse("only an `Option` of a reference has this method: your own trait's needs #[device]");
    }
    this.some_if(option.is_some, |this| copy(this, option.payload?))
}

impl Lowering {
    pub(super) fn optional(&mut self, option: &Value) -> Flow<Optional> {
        let option = self.memory.freeze(option)?;
        let payload = option.parts().get(1).cloned().ok_or(Stop::Diverged);
        Ok(Optional { is_some: self.memory.is_some(&option)?, payload })
    }

    pub(super) fn some_if(&mut self, is_some: Expr, payload: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.or_none(is_some, |this| Ok(Value::option(Expr::bool(true), payload(this)?)))
    }

    /// An `Option` of a `payload` that is evaluated already. Where the result is `None`, the payload's arrays are
    /// dropped.
    pub(super) fn some_or_dropped(&mut self, is_some: Expr, payload: Value) -> Flow {
        if owners_in(&payload, false).is_empty() {
            return Ok(Value::option(is_some, payload));
        }
        if !payload.is_abstract() {
            return self.some_if(is_some, |_| Ok(payload));
        }
        let is_some = self.memory.builder.frozen(is_some);
        Ok(Value::option(is_some.clone(), self.memory.dropped_unless(&is_some, &payload)?))
    }

    fn or_none(&mut self, is_some: Expr, option: impl FnOnce(&mut Self) -> Flow) -> Flow {
        // A constant `false` goes in a variable, so that the `Some` branch is still lowered and gives the payload's
        // type.
        let is_some =
            if is_some.as_bool() == Some(false) { self.memory.builder.temporary("is_some", is_some) } else { is_some };
        self.branch(is_some, option, |_| Ok(Value::none()))
    }

    fn passes(&mut self, is_some: Expr, closure: &Value, payload: Flow) -> Flow<Expr> {
        self.short_circuit(is_some, true, |this| {
            let holds = this.invoke(closure, vec![payload?])?;
            this.memory.scalar_of(&holds)
        })
    }
}
