//! Patterns: whether a value matches one, and the variables that it then binds.

use super::builder::Origin;
use super::expr::scalar_type;
use super::storage::Keeping;
use super::value::{Kind, Reference, Value};
use super::{Flow, Local, Lowering};
use crate::ir::{self, BinaryOp::*};
use crate::tree::syntax::{Binder, Expr, Pattern};

type Bindings = Vec<(&'static Binder, Value)>;

/// The patterns directly inside this one.
fn inner_patterns(pattern: &Pattern) -> Vec<&Pattern> {
    match pattern {
        Pattern::Bind(binder) => binder.inner.as_deref().into_iter().collect(),
        Pattern::Deref(inner) => vec![inner],
        Pattern::Or(parts) | Pattern::Parts(parts) | Pattern::Some(parts) => parts.iter().collect(),
        Pattern::Fields(fields) => fields.iter().map(|(_, field)| field).collect(),
        _ => Vec::new(),
    }
}

pub fn binders(pattern: &Pattern) -> Vec<&Binder> {
    let own = if let Pattern::Bind(binder) = pattern { Some(binder) } else { None };
    own.into_iter().chain(inner_patterns(pattern).into_iter().flat_map(binders)).collect()
}

fn is_rest(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Rest)
        || matches!(pattern, Pattern::Bind(Binder { inner: Some(inner), .. }) if is_rest(inner))
}

impl Lowering {
    /// Pairs the parts of a pattern with those of `value`. Through a reference, each part is a reference too.
    fn take_apart(&mut self, pattern: &'static Pattern, value: &Value) -> Flow<Vec<(&'static Pattern, Value)>> {
        match (pattern, value) {
            (Pattern::Deref(inner), Value::Ref(reference)) => Ok(vec![(inner, self.follow(reference.clone())?)]),
            (Pattern::Parts(_) | Pattern::Fields(_) | Pattern::Some(_), Value::Ref(reference)) => {
                let referent = self.follow(reference.clone())?;
                let (parts, is_borrowed) = (self.take_apart(pattern, &referent)?, matches!(referent, Value::Ref(_)));
                let borrow = |part| {
                    if is_borrowed { part } else { Value::Ref(Reference { to: Box::new(part), ..reference.clone() }) }
                };
                Ok(parts.into_iter().map(|(pattern, part)| (pattern, borrow(part))).collect())
            }
            (Pattern::Some(inner), Value::Record(_, parts)) => Ok(inner.iter().zip(parts.get(1).cloned()).collect()),
            (Pattern::Fields(fields), Value::Record(kind, parts)) => Ok(fields
                .iter()
                .filter_map(|(name, field)| Some((field, parts[kind.position_of(name)?].clone())))
                .collect()),
            (Pattern::Parts(patterns), _) => {
                let mut parts = self.parts(value)?.unwrap_or_default();
                if let Some(rest) = patterns.iter().position(is_rest) {
                    let skipped: Vec<_> = parts.drain(rest..rest + parts.len() + 1 - patterns.len()).collect();
                    let is_bound = matches!(patterns[rest], Pattern::Bind(_));
                    if is_bound && skipped.is_empty() {
                        return self.refuse("on the GPU `name @ ..` must stand for at least one element");
                    }
                    parts.insert(rest, if is_bound { self.array(&skipped)? } else { Value::UNIT });
                }
                Ok(patterns.iter().zip(parts).collect())
            }
            (Pattern::Bind(Binder { inner: Some(inner), .. }), _) => Ok(vec![(inner, value.clone())]),
            _ => Ok(Vec::new()),
        }
    }

    /// The flag of an `Option`, also behind references.
    pub(super) fn is_some(&mut self, option: &Value) -> Flow<ir::Expr> {
        match self.peel(option.clone())? {
            Value::Record(Kind::Option, parts) if parts.len() == 2 => self.scalar_of(&parts[0]),
            _ => Ok(ir::Expr::bool(false)),
        }
    }

    /// Whether the frozen `value` matches.
    pub(super) fn test(&mut self, pattern: &'static Pattern, value: &Value) -> Flow<ir::Expr> {
        let mut compare = |op, end: &'static Expr| -> Flow<_> {
            let end = self.value_in(end, scalar_type(value))?;
            Ok(self.scalar_of(value)?.binary(op, &self.scalar_of(&end)?))
        };
        let mut holds = match pattern {
            Pattern::Range(start, end, inclusive) => {
                let above = start.as_deref().map_or(Ok(ir::Expr::bool(true)), |start| compare(Ge, start))?;
                above.binary(
                    And,
                    &end.as_deref()
                        .map_or(Ok(ir::Expr::bool(true)), |end| compare(if *inclusive { Le } else { Lt }, end))?,
                )
            }
            Pattern::Equal(constant) => {
                let constant = self.value_in(constant, scalar_type(value))?;
                self.equal(value, &constant)?
            }
            Pattern::Or(choices) => choices
                .iter()
                .try_fold(ir::Expr::bool(false), |any, choice| Flow::Ok(any.binary(Or, &self.test(choice, value)?)))?,
            Pattern::Some(_) | Pattern::None
                if !matches!(self.peel(value.clone())?, Value::Record(Kind::Option, _)) =>
            {
                return self.refuse("on the GPU a bare `None` or `Some` is that of `Option`: write your own with its type, as in `Kind::None`");
            }
            Pattern::Some(_) => self.is_some(value)?,
            Pattern::None => self.is_some(value)?.not(),
            _ => ir::Expr::bool(true),
        };
        for (pattern, part) in self.take_apart(pattern, value)? {
            holds = holds.binary(And, &self.test(pattern, &part)?);
        }
        Ok(holds)
    }

    fn bindings(&mut self, pattern: &'static Pattern, value: &Value) -> Flow<Bindings> {
        let mut bindings = match pattern {
            Pattern::Bind(binder) if binder.by_reference => vec![(binder, self.borrow(value.clone(), false))],
            Pattern::Bind(binder) => vec![(binder, value.clone())],
            Pattern::Or(choices) if !binders(pattern).is_empty() => return self.first_matching(choices, value),
            _ => Vec::new(),
        };
        for (pattern, part) in self.take_apart(pattern, value)? {
            bindings.extend(self.bindings(pattern, &part)?);
        }
        Ok(bindings)
    }

    fn first_matching(&mut self, choices: &'static [Pattern], value: &Value) -> Flow<Bindings> {
        let mut binders = binders(&choices[0]);
        binders.sort_by_key(|binder| binder.local);
        binders.dedup_by_key(|binder| binder.local);
        let Value::Record(_, values) = self.values_of_first_matching(choices, value)? else {
            unreachable!("a tuple was made")
        };
        Ok(binders.into_iter().zip(values).collect())
    }

    fn values_of_first_matching(&mut self, choices: &'static [Pattern], value: &Value) -> Flow {
        let holds = if choices.len() == 1 { ir::Expr::bool(true) } else { self.test(&choices[0], value)? };
        let first = |this: &mut Self| {
            let mut bindings = this.bindings(&choices[0], value)?;
            bindings.sort_by_key(|(binder, _)| binder.local);
            Ok(Value::tuple(bindings.into_iter().map(|(_, value)| value)))
        };
        self.branch(holds, first, |this| this.values_of_first_matching(&choices[1..], value))
    }

    /// Binds the variables of a pattern that matches. Temporaries from the number `fresh` on belong to `value` alone.
    pub(super) fn bind(&mut self, pattern: &'static Pattern, value: &Value, fresh: usize) -> Flow<()> {
        let bindings = self.bindings(pattern, value)?;
        let is_alone = bindings.len() == 1;
        for (binder, value) in bindings {
            let rebound = self.frame.description.function.rebound.contains(&binder.local);
            let keeping = if binder.mutable { Keeping::Mutable { rebound } } else { Keeping::Named };
            // Two bindings may share a temporary, and then neither may change it.
            let fresh = if is_alone || !binder.mutable { fresh } else { usize::MAX };
            self.frame.locals[binder.local] = Some(Local::Bound(self.keep(&value, binder.name, keeping, fresh)?));
        }
        self.builder.states.iter_mut().skip(fresh).for_each(|state| state.origin = Origin::Named);
        Ok(())
    }

    pub(super) fn destructure(&mut self, pattern: &'static Pattern, value: &'static Expr) -> Flow<()> {
        let value = self.value(value)?;
        let value = self.freeze(&value)?;
        self.assign_parts(pattern, &value)
    }

    fn assign_parts(&mut self, pattern: &'static Pattern, value: &Value) -> Flow<()> {
        let Pattern::Place(place) = pattern else {
            return self
                .take_apart(pattern, value)?
                .iter()
                .try_for_each(|(pattern, part)| self.assign_parts(pattern, part));
        };
        self.assign_to(place, value)
    }
}
