//! The methods that run an iterator.

use super::adaptors::skip;
use super::orderings::is;
use super::{Arguments, MethodRow};
use crate::compile::ir::{BinaryOp, Expr, Message, Scalar};
use crate::compile::lower::iterators::{End, Iter};
use crate::compile::lower::stages::Stage;
use crate::compile::lower::value::Value;
use crate::compile::lower::{Flow, Lowering, Stop};

pub const ROWS: &[MethodRow<Iter>] = &[
    ("len", |this, items, _| this.require_positions(&items, "len").map(|()| items.count.into())),
    ("count", |this, items, _| {
        if items.stages.is_empty() {
            let fits = match &items.end {
                End::Counted => Expr::bool(true),
                End::At(last) => {
                    items.has_items().not().binary(BinaryOp::Or, &last.binary(BinaryOp::Ne, &Expr::usize(usize::MAX)))
                }
                End::Never => Expr::bool(false),
            };
            this.memory.builder.require(fits, "the count", Vec::new(), Message::Text("count overflowed usize"))?;
            return Ok(items.count.into());
        }
        let tally = this.memory.accumulator("count", &Expr::usize(0).into())?;
        this.each(&items, false, |this, item, _, _| this.memory.numbered(item, &tally).map(drop)).map(|()| tally)
    }),
    ("sum", |this, items, arguments| total(this, &items, arguments, BinaryOp::Add)),
    ("product", |this, items, arguments| total(this, &items, arguments, BinaryOp::Mul)),
    ("fold", |this, items, arguments| {
        let folded = this.memory.accumulator("folded", &arguments[0])?;
        this.each(&items, false, |this, item, _, _| {
            let so_far = this.memory.taken(folded.clone())?;
            let next = this.invoke(&arguments[1], vec![so_far, item])?;
            this.memory.store(&folded, &next)
        })?;
        Ok(folded)
    }),
    ("for_each", |this, items, arguments| {
        this.each(&items, false, |this, item, _, _| this.invoke(&arguments[0], vec![item]).map(drop))
            .map(|()| Value::UNIT)
    }),
    ("any", |this, items, arguments| {
        let found = search(this, &items, &arguments[0], true)?;
        Ok(this.memory.is_some(&found)?.into())
    }),
    ("all", |this, items, arguments| {
        let found = search(this, &items, &arguments[0], false)?;
        Ok(this.memory.is_some(&found)?.not().into())
    }),
    ("position", |this, items, arguments| search(this, &items, &arguments[0], true)),
    ("reduce", |this, items, arguments| {
        choose(this, &items, |this, old, new| this.invoke(&arguments[0], vec![old, new]))
    }),
    ("last", |this, items, _| {
        if !items.stages.is_empty() {
            return choose(this, &items, |_, _, new| Ok(new));
        }
        this.some_if(items.has_items(), |this| (items.item)(this, &items.last_position()))
    }),
    ("find", |this, mut items, arguments| {
        items.stages.push(Stage::Filter(arguments[0].clone()));
        first(this, &items)
    }),
    ("nth", |this, items, arguments| {
        let rest = skip(this, items, arguments)?;
        first(this, &rest)
    }),
    ("min", |this, items, _| extreme(this, &items, |this, old, new| this.comparison(MIN, old, new, None))),
    ("max", |this, items, _| extreme(this, &items, |this, old, new| this.comparison(MAX, old, new, None))),
    ("min_by", |this, items, arguments| extreme_by(this, &items, MIN, &arguments[0])),
    ("max_by", |this, items, arguments| extreme_by(this, &items, MAX, &arguments[0])),
    ("min_by_key", |this, items, arguments| extreme_by_key(this, items, MIN, &arguments[0])),
    ("max_by_key", |this, items, arguments| extreme_by_key(this, items, MAX, &arguments[0])),
];

/// The comparisons of the best item so far with a new one under which `min` and `max` take the new one. Among equal
/// items, Rust's `min` picks the first and `max` the last.
const MIN: BinaryOp = BinaryOp::Gt;
const MAX: BinaryOp = BinaryOp::Le;

fn first(this: &mut Lowering, items: &Iter) -> Flow {
    let found = this.memory.join("found", true);
    this.each(items, false, |this, item, exit, _| {
        this.memory.arrive(found, &Value::option(Expr::bool(true), item))?;
        this.memory.leave(exit, &Value::UNIT)
    })?;
    Ok(this.memory.outcome(found).unwrap_or_else(|_| Value::none()))
}

fn total(this: &mut Lowering, items: &Iter, arguments: Arguments, op: BinaryOp) -> Flow {
    let Some(ty) = arguments.result_type().and_then(|ty| ty.as_scalar()) else {
        return this.refuse("on the GPU this gives a number, whose type must be written, as in `sum::<f32>()`: for a struct, use `fold`");
    };
    // The `half` crate adds and multiplies in `f32`, and rounds once at the end.
    let wide = if matches!(ty, Scalar::F16 | Scalar::Bf16) { Scalar::F32 } else { ty };
    // A sum of floats starts from -0.0, as in Rust, since adding that changes no number, not even a zero's sign.
    let first = Expr::float(Scalar::F64, if op == BinaryOp::Add { -0.0 } else { 1.0 }).cast(wide);
    let total = this.memory.accumulator("total", &first.into())?;
    this.each(items, false, |this, item, _, _| {
        let next = this.memory.scalar_of(&total)?.binary(op, &this.memory.scalar_of(&item)?.cast(wide));
        this.memory.store(&total, &next.into())
    })?;
    Ok(this.memory.scalar_of(&total)?.cast(ty).into())
}

/// The position of the first item for which the closure gives `wanted`.
fn search(this: &mut Lowering, items: &Iter, closure: &Value, wanted: bool) -> Flow {
    position(this, items, |this, item| {
        let outcome = this.invoke(closure, vec![item])?;
        let outcome = this.memory.scalar_of(&outcome)?;
        Ok(if wanted { outcome } else { outcome.not() })
    })
}

pub fn position(this: &mut Lowering, items: &Iter, test: impl FnOnce(&mut Lowering, Value) -> Flow<Expr>) -> Flow {
    let (found, position) = (
        this.memory.accumulator("found", &Expr::bool(false).into())?,
        this.memory.accumulator("position", &Expr::usize(0).into())?,
    );
    // `position` ends one past the last item if nothing is found, so a proof could not bound it. `found_at` only ever
    // holds valid positions.
    let found_at = this.memory.accumulator("found_at", &Expr::usize(0).into())?;
    this.each(items, false, |this, item, exit, _| {
        let is_wanted = test(this, item)?;
        this.when(is_wanted, |this| {
            this.memory.store(&found, &Expr::bool(true).into())?;
            this.memory.store(&found_at, &position)?;
            this.memory.leave(exit, &Value::UNIT)
        })?;
        this.memory.numbered(Value::UNIT, &position).map(drop)
    })?;
    Ok(Value::option(this.memory.scalar_of(&found)?, found_at))
}

/// Picks one item. Each item replaces the best so far if `is_replaced(best, item)` holds.
fn extreme(this: &mut Lowering, items: &Iter, is_replaced: impl Fn(&mut Lowering, Value, Value) -> Flow<Expr>) -> Flow {
    choose(this, items, |this, old, new| {
        let is_replaced = is_replaced(this, old.clone(), new.clone())?;
        this.branch(is_replaced, |_| Ok(new), |_| Ok(old))
    })
}

fn extreme_by(this: &mut Lowering, items: &Iter, op: BinaryOp, compare: &Value) -> Flow {
    extreme(this, items, |this, old, new| {
        let operands = vec![this.memory.borrow(old, false), this.memory.borrow(new, false)];
        let order = this.invoke(compare, operands)?;
        Ok(is(&this.sign_of(&order)?, op))
    })
}

fn extreme_by_key(this: &mut Lowering, mut items: Iter, op: BinaryOp, key: &Value) -> Flow {
    items.stages.push(Stage::Keyed(key.clone()));
    let best = extreme(this, &items, |this, old, new| {
        let (old, new) = (this.memory.halves(&old)?.0, this.memory.halves(&new)?.0);
        this.comparison(op, old, new, None)
    })?;
    // With no item to tell its type, a `None` has no payload.
    let Ok((is_some, pair)) = this.memory.halves(&best) else { return Ok(best) };
    Ok(Value::option(this.memory.scalar_of(&is_some)?, this.memory.halves(&pair)?.1))
}

/// Reduces the items with `next(so_far, item)`, starting from the first item. Gives `None` if there are no items.
fn choose(this: &mut Lowering, items: &Iter, next: impl Fn(&mut Lowering, Value, Value) -> Flow) -> Flow {
    let chosen = this.memory.join("chosen", true);
    this.each(items, false, |this, item, _, _| {
        let (item, some) = (this.memory.freeze(&item)?, |payload| Value::option(Expr::bool(true), payload));
        this.memory.reserve(chosen, &some(item.clone()))?;
        let so_far = this.memory.outcome(chosen)?;
        let (has_one, old) = (this.memory.is_some(&so_far)?, so_far.parts().get(1).cloned());
        let new =
            this.branch(has_one, |this| next(this, old.ok_or(Stop::Diverged)?, item.clone()), |_| Ok(item.clone()))?;
        this.memory.store(&so_far, &some(new))
    })?;
    Ok(this.memory.outcome(chosen).unwrap_or_else(|_| Value::none()))
}
