//! Patterns: whether a value matches one, and the variables that it then binds.

use super::builder::Fresh;
use super::expr::scalar_type;
use super::frame::Local;
use super::memory::{Holder, MemoryModel};
use super::syntax_id::SyntaxId;
use super::value::{Leaf, RecordKind, Reference, Value};
use super::{Flow, Lowering};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{self, Init, StructKind, Type};
use std::ops::Range;
use warpsmith_syntax::{Binder, Expr, Pattern};

type Bindings = Vec<(&'static Binder, Value)>;

const NO_SLICE_PATTERNS: &str = "on the GPU a pattern cannot take a slice apart: index it";

/// The alternative that is being tried, for each `|` whose alternatives are tried one at a time.
pub type Picks<'a> = &'a [SyntaxId];

pub fn binders(pattern: &Pattern) -> Vec<&Binder> {
    let own = if let Pattern::Bind(binder) = pattern { Some(binder) } else { None };
    own.into_iter().chain(pattern.inner().into_iter().flat_map(binders)).collect()
}

fn is_rest(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Rest)
        || matches!(pattern, Pattern::Bind(Binder { inner: Some(inner), .. }) if is_rest(inner))
}

/// Each of the patterns for a tuple or an array of `len` parts, with the positions that the pattern matches.
pub fn paired(patterns: &[Pattern], len: usize) -> impl Iterator<Item = (&Pattern, Range<usize>)> {
    patterns.iter().scan(0, move |start, pattern| {
        let count = if is_rest(pattern) { len + 1 - patterns.len() } else { 1 };
        *start += count;
        Some((pattern, *start - count..*start))
    })
}

/// Whether `patterns` can match an array of `len` elements. If not, Rust has made a slice of the array.
fn fits(patterns: &[Pattern], len: usize) -> bool {
    if patterns.iter().any(is_rest) { patterns.len() - 1 <= len } else { patterns.len() == len }
}

/// The alternatives of a `|` that may match: the picked one if `picks` has one, and otherwise all.
fn open_choices(choices: &'static [Pattern], picks: Picks) -> &'static [Pattern] {
    let picked = choices.iter().find(|choice| picks.contains(&SyntaxId::of(*choice)));
    picked.map_or(choices, std::slice::from_ref)
}

impl Lowering {
    /// Lowers the subject that patterns are tested against. A place stays a place, since a pattern moves or borrows
    /// only the parts that it binds.
    pub(super) fn subject(&mut self, expr: &'static Expr) -> Flow {
        if expr.is_place() {
            let place = self.place(expr, false)?;
            return self.memory.settled(place);
        }
        let value = self.value(expr)?;
        self.memory.freeze(&value)
    }

    /// Pairs the parts of a pattern with those of `value`. Through a reference, each part is a reference too.
    pub(super) fn take_apart(
        &mut self,
        pattern: &'static Pattern,
        value: &Value,
    ) -> Flow<Vec<(&'static Pattern, Value)>> {
        match (pattern, value) {
            (Pattern::Typed { ty: hole, inner }, _) => {
                Ok(vec![(inner, self.memory.coerced_to(self.frame.declared_type(Some(*hole)), value)?)])
            }
            (Pattern::Named { name, inner }, Value::Record(..)) if value.is_enum() => {
                let fields = value.variant(name).and_then(|option| option.parts().get(1));
                Ok(Vec::from_iter(fields.map(|fields| (&**inner, fields.clone()))))
            }
            (Pattern::Named { inner, .. }, _) if !value.referent().is_enum() => Ok(vec![(inner, value.clone())]),
            (Pattern::Deref(inner), _) => match without_implicit_reference(&mut self.memory, value)? {
                Value::Ref(reference) => Ok(vec![(inner, self.memory.follow(reference)?)]),
                // Some built-ins, such as `max`, give the number where Rust gives a reference to it.
                copy => Ok(vec![(inner, copy)]),
            },
            (
                Pattern::Named { .. } | Pattern::Parts(_) | Pattern::Fields(_) | Pattern::Some(_),
                Value::Ref(reference),
            ) => {
                let referent = self.memory.follow(reference.clone())?;
                let parts = self.take_apart(pattern, &referent)?;
                let borrow = |part| match part {
                    // Behind a `&`, a `&mut` lends only for reading.
                    Value::Ref(inner) if matches!(referent, Value::Ref(_)) => {
                        Value::Ref(Reference { mutable: inner.mutable && reference.mutable, ..inner })
                    }
                    part => Value::Ref(Reference { to: Box::new(part), is_implicit: true, home: None, ..*reference }),
                };
                Ok(parts.into_iter().map(|(pattern, part)| (pattern, borrow(part))).collect())
            }
            (Pattern::Some(inner), Value::Record(_, parts))
            | (Pattern::Parts(inner), Value::Record(RecordKind::Option, parts)) => {
                Ok(inner.iter().zip(parts.get(1).cloned()).collect())
            }
            (Pattern::Fields(fields), Value::Record(RecordKind::Option, parts)) => {
                Ok(fields.iter().map(|field| &field.pattern).zip(parts.get(1).cloned()).collect())
            }
            (Pattern::Fields(fields), Value::Record(kind, parts)) => Ok(fields
                .iter()
                .filter_map(|field| Some((&field.pattern, parts[kind.position_of(&field.name)?].clone())))
                .collect()),
            (Pattern::Parts(patterns), Value::Record(_, parts)) => {
                let single = paired(patterns, parts.len()).filter(|(pattern, _)| !is_rest(pattern));
                Ok(single.map(|(pattern, positions)| (pattern, parts[positions.start].clone())).collect())
            }
            (Pattern::Parts(patterns), Value::Leaf(array)) if array.is_array() && fits(patterns, array.array_len()) => {
                let named =
                    paired(patterns, array.array_len()).filter(|(pattern, _)| !matches!(pattern, Pattern::Rest));
                let part = |(pattern, positions): (_, Range<usize>)| match is_rest(pattern) {
                    true => (pattern, run_of(&mut self.memory, array, positions)),
                    false => (pattern, array.element(&ir::Expr::usize(positions.start))),
                };
                Ok(named.map(part).collect())
            }
            (Pattern::Parts(_), _) => self.refuse(NO_SLICE_PATTERNS),
            (Pattern::Bind(Binder { inner: Some(inner), .. }), _) => Ok(vec![(inner, value.clone())]),
            _ => Ok(Vec::new()),
        }
    }

    /// Whether the [subject](Self::subject) `value` matches.
    pub(super) fn test(&mut self, pattern: &'static Pattern, value: &Value, picks: Picks) -> Flow<ir::Expr> {
        self.memory.builder.spend(1)?;
        let mut compare = |op, end: &'static Option<Box<Expr>>| -> Flow<_> {
            let Some(end) = end else { return Ok(ir::Expr::bool(true)) };
            let end = self.value_in(end, scalar_type(value))?;
            Ok(self.memory.scalar_of(value)?.binary(op, &self.memory.scalar_of(&end)?))
        };
        let mut conditions = vec![match pattern {
            Pattern::Range { start, end, inclusive } => {
                compare(Ge, start)?.binary(And, &compare(if *inclusive { Le } else { Lt }, end)?)
            }
            Pattern::Equal(constant) => {
                let constant = self.value_in(constant, scalar_type(value))?;
                match self.memory.is_unit_variant(value, &constant)? {
                    Some(flag) => flag,
                    None => self.equal(value, &constant)?,
                }
            }
            Pattern::Or(choices) => {
                let tests = open_choices(choices, picks).iter().map(|choice| self.test(choice, value, picks));
                ir::Expr::any_of(&tests.collect::<Flow<Vec<_>>>()?)
            }
            Pattern::Some(_) | Pattern::None
                if !matches!(self.memory.peel(value.clone())?, Value::Record(RecordKind::Option, _)) =>
            {
                return self.refuse(
                    "on the GPU a bare `None` or `Some` is that of `Option`: write your own with its type, as in `Kind::None`",
                );
            }
            Pattern::Named { name, inner } => is_named_variant(&mut self.memory, name, inner, value)?,
            Pattern::Parts(patterns) => match self.memory.peel(value.clone())? {
                Value::Leaf(array) if array.is_array() => ir::Expr::bool(fits(patterns, array.array_len())),
                Value::View(_) => return self.refuse(NO_SLICE_PATTERNS),
                _ => ir::Expr::bool(true),
            },
            Pattern::Some(_) => self.memory.is_some(value)?,
            Pattern::None => self.memory.is_some(value)?.not(),
            _ => ir::Expr::bool(true),
        }];
        if pattern.inner().into_iter().any(can_fail) {
            for (inner, part) in self.take_apart(pattern, value)? {
                conditions.push(self.test(inner, &part.guarded_by(&conditions[0]), picks)?);
            }
        }
        Ok(ir::Expr::all_of(&conditions))
    }

    /// The variables that `pattern` binds, with their values. With `moves`, a part that is bound by value is
    /// [taken](MemoryModel::taken) from its place.
    fn bindings(&mut self, pattern: &'static Pattern, value: &Value, picks: Picks, moves: bool) -> Flow<Bindings> {
        let mut bindings = match pattern {
            Pattern::Bind(binder) => vec![(binder, bound_value(&mut self.memory, binder, value, moves)?)],
            Pattern::Or(choices) if !binders(pattern).is_empty() => {
                return self.first_matching(open_choices(choices, picks), value, picks, moves);
            }
            _ => Vec::new(),
        };
        for (pattern, part) in self.take_apart(pattern, value)? {
            bindings.extend(self.bindings(pattern, &part, picks, moves)?);
        }
        Ok(bindings)
    }

    fn first_matching(
        &mut self,
        choices: &'static [Pattern],
        value: &Value,
        picks: Picks,
        moves: bool,
    ) -> Flow<Bindings> {
        let values = self.values_of_first_matching(choices, value, picks, moves)?;
        let mut binders = binders(&choices[0]);
        binders.sort_by_key(|binder| binder.local);
        binders.dedup_by_key(|binder| binder.local);
        Ok(binders.into_iter().zip(values.parts().iter().cloned()).collect())
    }

    fn values_of_first_matching(
        &mut self,
        choices: &'static [Pattern],
        value: &Value,
        picks: Picks,
        moves: bool,
    ) -> Flow {
        let holds = if choices.len() == 1 { ir::Expr::bool(true) } else { self.test(&choices[0], value, picks)? };
        let first = |this: &mut Self| {
            let mut bindings = this.bindings(&choices[0], value, picks, moves)?;
            bindings.sort_by_key(|(binder, _)| binder.local);
            Ok(Value::tuple(bindings.into_iter().map(|(_, value)| value)))
        };
        self.branch(holds, first, |this| this.values_of_first_matching(&choices[1..], value, picks, moves))
    }

    /// The argument to bind to a parameter. For a pattern with `ref` that is a copy, so that a later change of the
    /// caller's variable does not show through the reference.
    pub(super) fn for_parameter(&mut self, pattern: &Pattern, argument: &Value) -> Flow {
        if binders(pattern).iter().any(|binder| binder.by_reference) {
            self.memory.freeze(argument)
        } else {
            Ok(argument.clone())
        }
    }

    /// Binds the variables of a pattern that matches the place, or the temporary, `value`.
    pub(super) fn bind(&mut self, pattern: &'static Pattern, value: &Value) -> Flow<()> {
        self.bind_picked(pattern, value, &[], true)
    }

    /// Binds the variables of the alternatives in `picks`. Without `moves` the variables own nothing, as in a guard.
    pub(super) fn bind_picked(
        &mut self,
        pattern: &'static Pattern,
        value: &Value,
        picks: Picks,
        moves: bool,
    ) -> Flow<()> {
        let bindings = self.bindings(pattern, value, picks, moves)?;
        self.keep_bindings(bindings, Fresh::NONE)
    }

    /// Binds the variables of a pattern to `value`. Only `value` uses the `fresh` temporaries, so the variables may
    /// take them over. A plain name gets the value without a further move.
    pub(super) fn bind_temporary(&mut self, pattern: &'static Pattern, value: &Value, fresh: Fresh) -> Flow<()> {
        let bindings = self.bindings(pattern, value, &[], !pattern.is_plain_name())?;
        self.keep_bindings(bindings, fresh)?;
        self.memory.builder.reserve_all(fresh);
        Ok(())
    }

    fn keep_bindings(&mut self, bindings: Bindings, fresh: Fresh) -> Flow<()> {
        let is_alone = bindings.len() == 1;
        for (binder, value) in bindings {
            let kept = if binder.mutable {
                // Two bindings may share a temporary, and then neither may take the temporary over.
                let fresh = if is_alone { fresh } else { Fresh::NONE };
                self.memory.keep_mutable(&value, &binder.name, Some(Holder::of(binder)), fresh)?
            } else {
                self.memory.keep(&value, &binder.name, fresh)?
            };
            self.frame.locals.insert(binder.local, Local::Bound(kept));
        }
        Ok(())
    }
}

fn can_fail(pattern: &Pattern) -> bool {
    use Pattern::*;
    matches!(pattern, Some(_) | None | Named { .. } | Parts(_) | Equal(_) | Range { .. })
        || pattern.inner().into_iter().any(can_fail)
}

/// The place of the elements of `array` at `positions`, as a shorter array.
fn run_of(memory: &mut MemoryModel, array: &Leaf, positions: Range<usize>) -> Value {
    let Type::Array(element, _) = array.expr.ty() else { unreachable!("only an array has runs") };
    let ty = Type::Array(element.clone(), positions.len());
    if ty.size() == 0 {
        let empty = memory.builder.declare("empty", ty, Init::Zero);
        return memory.builder.place(empty).into();
    }
    memory.address(array);
    let first = array.expr.index(&ir::Expr::usize(positions.start)).address();
    Value::at(first.cast(ty.pointer(first.space())).index(&ir::Expr::usize(0)), &array.guards)
}

/// Removes a reference that only matching through a reference added. Before edition 2024, `mut`, `ref` and `&` in a
/// pattern apply to the part itself, and not to that reference.
fn without_implicit_reference(memory: &mut MemoryModel, value: &Value) -> Flow {
    match value {
        Value::Ref(reference) if reference.is_implicit => memory.follow(reference.clone()),
        _ => Ok(value.clone()),
    }
}

/// Whether `value` is the struct or the variant that a pattern's path names. `parts` is the pattern after that path.
fn is_named_variant(memory: &mut MemoryModel, name: &str, parts: &Pattern, value: &Value) -> Flow<ir::Expr> {
    let is_one_of_several = match memory.peel(value.clone())? {
        Value::Record(RecordKind::Option, _) if !matches!(parts, Pattern::Fields(fields) if fields.is_empty()) => {
            return memory.is_some(value);
        }
        Value::Record(RecordKind::Device(ty), variants) if ty.is_enum => {
            return memory.is_some(&variants[memory.position_of_variant(&ty, name)?]);
        }
        Value::Record(RecordKind::Named(layout), _) => matches!(&layout.kind, StructKind::Enum(all) if all.len() > 1),
        other => matches!(other.kind(), Some(RecordKind::Option)),
    };
    if is_one_of_several {
        return memory.refuse("on the GPU a variant has no braces: write it as in `Kind::First`, `Some(_)` or `None`");
    }
    Ok(ir::Expr::bool(true))
}

fn bound_value(memory: &mut MemoryModel, binder: &Binder, value: &Value, moves: bool) -> Flow {
    let value = match value {
        _ if binder.mutable || binder.by_reference => without_implicit_reference(memory, value)?,
        Value::Ref(reference) => Value::Ref(Reference { is_implicit: false, ..reference.clone() }),
        _ => value.clone(),
    };
    match (binder.by_reference, moves) {
        (true, _) => Ok(memory.borrow(value, false)),
        (false, true) => memory.taken(value),
        (false, false) => Ok(value),
    }
}
