//! Places: variables, fields, elements and sub-slices, with their bounds checks, and references to them.

use super::assignment::Holder;
use super::expr::scalar_type;
use super::join::JoinId;
use super::value::{Array, Kind, Leaf, Reference, Role, Value, View};
use super::{Flow, Local, Lowering};
use crate::compile::input::Hole;
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{self, Location, Message, Scalar, Space};
use std::sync::Arc;
use warpsmith_syntax::{Expr, LocalId, NumberType};

/// Finds a reference to an element that is used after a barrier. Rust promises that nobody else touches what a
/// reference refers to, and after a barrier other threads may have.
#[derive(Default)]
pub struct Loans {
    clock: usize,
    last_barrier: usize,
    /// When each reference that was used had been made, and where it was used.
    uses: Vec<(usize, Location)>,
}

const STALE_LOAN: &str = "this reference to an element of shared or global memory lives across a barrier or a warp call, \
    where other threads may change it: copy the element, or index the slice again";

const ONLY_NUMBERS_INDEX: &str =
    "on the GPU an index is a `usize`, an array of them or a range: your own `Index` is not called";

const NO_VARIABLE: &str = "this name is not a variable here";

impl Loans {
    fn now(&mut self) -> usize {
        self.clock += 1;
        self.clock
    }

    pub fn note_barrier(&mut self) {
        self.last_barrier = self.now();
    }
}

/// A message that shows two numbers.
pub fn message(format: fn(u64, u64) -> String) -> Message {
    Message::Formatted(Arc::new(move |words| {
        format(words.first().copied().unwrap_or(0), words.get(1).copied().unwrap_or(0))
    }))
}

impl Lowering {
    /// With `mutable`, a value that is no place gets one that can be written.
    pub(super) fn place(&mut self, expr: &'static Expr, mutable: bool) -> Flow {
        match expr {
            Expr::Local(_) | Expr::Resolved(_) => match self.local_of(expr) {
                Some(local) => self.variable_value(local),
                None => self.refuse(NO_VARIABLE),
            },
            Expr::Field { base, name } => {
                let base = self.place(base, mutable)?;
                match self.peel(base)? {
                    Value::Record(kind, parts) if kind.position_of(name).is_some() => {
                        Ok(parts[kind.position_of(name).unwrap_or(0)].clone())
                    }
                    _ => {
                        self.refuse(format!("the field `{name}` cannot be reached on the GPU: `Deref` is not followed"))
                    }
                }
            }
            Expr::Deref(reference) => match self.place(reference, false)? {
                Value::Ref(reference) => self.follow(reference),
                Value::View(view) | Value::Array(Array { view, .. }) => Ok(Value::View(view)),
                _ => self.refuse("on the GPU `*` works only on a reference"),
            },
            Expr::Index { start, bracket, base, index } => {
                let base = self.place(base, mutable)?;
                let base = self.peel(base)?;
                let (before, first) = (base.clone(), self.statements().len());
                let (base, index) = self.holding_place(base, |this| this.value_in(index, Some(Scalar::U64)))?;
                self.check_reference_is_kept(&before, first)?;
                // Rust reports a plain array's fault where the expression starts, and any other at the bracket.
                self.at = if matches!((&base, &index), (Value::Leaf(_), Value::Leaf(_))) { *start } else { *bracket };
                self.index(base, &index)
            }
            _ => {
                let fresh = self.kernel.variables.len();
                let value = self.value(expr)?;
                // `{ array }` is a copy, which a later write to the array does not reach.
                let is_stale_later =
                    |(role, leaf): &(Role, Leaf)| *role == Role::Data && leaf.is_array() && !self.is_stable(&leaf.expr);
                let place = if mutable {
                    self.keep_mutable(&value, "value", Some(Holder::of(expr)), fresh)?
                } else if value.leaves().iter().any(is_stale_later) {
                    self.freeze(&value)?
                } else {
                    value
                };
                self.note_temporary(expr, &place);
                Ok(place)
            }
        }
    }

    /// Rust follows a reference to a plain array only after the index, whose statements start at the position `first`.
    fn check_reference_is_kept(&mut self, array: &Value, first: usize) -> Flow<()> {
        let Value::Leaf(array) = array else { return Ok(()) };
        let Some(pointer) = array.expr.root().map(|root| self.kernel.place(root)).filter(ir::Expr::is_pointer) else {
            return Ok(());
        };
        let assigns_it = |stmt: &ir::Stmt| matches!(stmt, ir::Stmt::Assign { place, .. } if *place == pointer);
        if ir::walk::holds_any(&self.statements()[first..], assigns_it) {
            return self.refuse("on the GPU an index cannot assign the reference that it indexes: assign it first");
        }
        Ok(())
    }

    pub(super) fn variable_value(&self, local: LocalId) -> Flow {
        match self.frame.locals.get(&local) {
            Some(Local::Bound(value)) => Ok(value.clone()),
            Some(Local::Late(join)) => self.outcome(*join),
            None => self.refuse(NO_VARIABLE),
        }
    }

    pub(super) fn local_of(&self, expr: &Expr) -> Option<LocalId> {
        match expr {
            Expr::Local(local) => Some(*local),
            Expr::Resolved(hole) => Some(*if let Hole::Local(local) = self.hole(*hole) { local } else { return None }),
            _ => None,
        }
    }

    /// Evaluates `later`, and gives `place` as it was before.
    pub(super) fn holding_place<T>(
        &mut self,
        place: Value,
        later: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<(Value, T)> {
        let held = self.hold(Value::reference(place, true));
        let later = later(self)?;
        let Value::Ref(reference) = self.release(held)? else { unreachable!("a reference was held") };
        Ok((*reference.to, later))
    }

    pub(super) fn borrow(&mut self, place: Value, mutable: bool) -> Value {
        // The reference may be kept anywhere, so no `let mut` may take over a temporary that it refers to.
        place.leaves().iter().filter_map(|(_, leaf)| leaf.expr.root()).for_each(|root| self.keep_unchanged(root));
        let is_shared = |part: &Value| matches!(part, Value::Leaf(leaf) if matches!(leaf.expr.space(), Space::Shared | Space::Global));
        let born = (!matches!(place, Value::Ref(_)) && place.any(&is_shared)).then(|| self.loans.now());
        Value::Ref(Reference { mutable, to: Box::new(place), born, is_implicit: false, home: None })
    }

    pub(super) fn follow(&mut self, reference: Reference) -> Flow {
        if let Some(born) = reference.born {
            if born < self.loans.last_barrier {
                return self.refuse(STALE_LOAN);
            }
            self.loans.uses.push((born, self.at));
        }
        Ok(*reference.to)
    }

    /// What is behind all references.
    pub(super) fn peel(&mut self, value: Value) -> Flow {
        let Value::Ref(reference) = value else { return Ok(value) };
        let referent = self.follow(reference)?;
        self.peel(referent)
    }

    /// Lowers a loop's body, in which a barrier also comes before the uses of the next round.
    pub(super) fn in_rounds<T>(&mut self, body: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let (start, first_use) = (self.loans.now(), self.loans.uses.len());
        let value = body(self)?;
        match self.loans.uses[first_use..].iter().find(|(born, _)| *born < start && self.loans.last_barrier > start) {
            Some(&(_, at)) => {
                self.at = at;
                self.refuse(STALE_LOAN)
            }
            None => Ok(value),
        }
    }

    /// A slice, an array or a reference to one, as a view whose pointer and extents never change.
    pub(super) fn view(&mut self, value: Value) -> Flow<View> {
        let view = match self.peel(value)? {
            Value::View(view) | Value::Array(Array { view, .. }) => view,
            Value::Leaf(leaf) if leaf.is_array() => {
                self.address(&leaf);
                View::slice(leaf.expr.index(&ir::Expr::usize(0)).address(), ir::Expr::usize(leaf.array_len()))
            }
            _ => return self.refuse("on the GPU this works only on a slice or an array"),
        };
        Ok(View {
            start: self.frozen(view.start),
            shape: view.shape.into_iter().map(|extent| self.frozen(extent)).collect(),
        })
    }

    /// Coerces a reference to an array into one to a slice.
    pub(super) fn slice(&mut self, value: Value, mutable: bool) -> Flow {
        Ok(if mutable { self.view(value)?.lent() } else { self.view(value)?.borrowed() })
    }

    fn index(&mut self, base: Value, index: &Value) -> Flow {
        let (start, shape, mut guards) = match (&base, index) {
            (_, Value::Record(Kind::Range { inclusive }, ends)) => {
                let view = self.view(base)?;
                return Ok(Value::View(self.sub_slice(&view, ends, *inclusive)?));
            }
            (Value::View(view) | Value::Array(Array { view, .. }), _) => {
                (view.start.clone(), view.shape.clone(), Vec::new())
            }
            (Value::Leaf(leaf), _) if leaf.is_array() => {
                (leaf.expr.clone(), vec![ir::Expr::usize(leaf.array_len())], leaf.guards.clone())
            }
            _ => return self.refuse("on the GPU only slices and arrays can be indexed"),
        };
        if let Value::Record(Kind::Named(_), _) = self.peel(index.clone())? {
            return self.refuse(ONLY_NUMBERS_INDEX);
        }
        let positions =
            self.scalars(index)?.into_iter().map(|position| self.repeatable("index", position)).collect::<Vec<_>>();
        // A signed index would pass its check.
        if positions.len() != shape.len() || positions.iter().any(|position| position.scalar() != Scalar::U64) {
            return self.refuse(ONLY_NUMBERS_INDEX);
        }
        let mut flat = ir::Expr::usize(0);
        for (axis, (position, extent)) in positions.iter().zip(&shape).enumerate() {
            let (holds, subject, values, text) = self.index_check(&start, position, extent);
            let subject = if shape.len() > 1 { format!("{subject} along axis {axis}") } else { subject };
            guards.extend(self.defer(holds, subject, values, text)?);
            flat = flat.binary(Mul, extent).binary(Add, position);
        }
        Ok(Value::at(start.index(&flat), &guards))
    }

    fn check_name(&self, what: &str, start: &ir::Expr) -> String {
        start.root().map_or(what.into(), |root| format!("{what} into `{}`", self.kernel.variable(root).name))
    }

    fn index_check(
        &self,
        start: &ir::Expr,
        index: &ir::Expr,
        len: &ir::Expr,
    ) -> (ir::Expr, String, Vec<ir::Expr>, Message) {
        let text = message(|len, index| format!("index out of bounds: the len is {len} but the index is {index}"));
        (index.binary(Lt, len), self.check_name("the index", start), vec![len.clone(), index.clone()], text)
    }

    pub(super) fn require_index(&mut self, start: &ir::Expr, index: &ir::Expr, len: &ir::Expr) -> Flow<()> {
        let (holds, subject, values, text) = self.index_check(start, index, len);
        self.require(holds, subject, values, text)
    }

    /// The element of a slice at a checked index.
    pub(super) fn element(&mut self, view: &View, index: &Value) -> Flow {
        self.index(Value::View(view.clone()), index)
    }

    fn sub_slice(&mut self, view: &View, ends: &[Value], inclusive: bool) -> Flow<View> {
        let mut end_or = |end: &Value, default: ir::Expr| -> Flow<_> {
            let end = if end.is_unit() { default } else { self.scalar_of(end)? };
            Ok(self.frozen(end))
        };
        let (first, end) = (end_or(&ends[0], ir::Expr::usize(0))?, end_or(&ends[1], view.len())?);
        self.checked_part(view, &first, &end, inclusive)
    }

    /// `view[first..end]`, with the checks and the messages of Rust's slices.
    pub(super) fn checked_part(
        &mut self,
        view: &View,
        first: &ir::Expr,
        last: &ir::Expr,
        inclusive: bool,
    ) -> Flow<View> {
        let (len, one) = (view.len(), ir::Expr::usize(inclusive.into()));
        let end = last.binary(Add, &one);
        let in_order = if first.as_int() == Some(0) { ir::Expr::bool(true) } else { first.binary(Le, &end) };
        let in_range = if !inclusive && *last == len {
            ir::Expr::bool(true)
        } else {
            last.binary(if inclusive { Lt } else { Le }, &len)
        };
        let text = Message::Formatted(Arc::new(move |words| {
            crate::compile::ir::range_fault(words[0] as usize, words[1] as usize, inclusive, words[2] as usize)
        }));
        self.require(
            in_range.binary(And, &in_order),
            self.check_name("the range", &view.start),
            vec![first.clone(), last.clone(), len],
            text,
        )?;
        let len = match end.kind() {
            ir::ExprKind::Binary { op: Add, left, right, .. } if left == first => right.clone(),
            _ => end.binary(Sub, first),
        };
        Ok(view.part(first, len))
    }

    /// Rust evaluates the value first.
    pub(super) fn assignment(&mut self, place: &'static Expr, value: &'static Expr) -> Flow<()> {
        if self.unassigned(place).is_some() {
            let value = self.value(value)?;
            return self.assign_to(place, &value);
        }
        let (place, value) = self.value_then_place(place, value)?;
        self.store(&place, &value)
    }

    /// The variable that `place` names, if it was declared without a value and has had none yet.
    fn unassigned(&self, place: &Expr) -> Option<JoinId> {
        let Local::Late(join) = *self.frame.locals.get(&self.local_of(place)?)? else { return None };
        self.joined(join).slots.is_none().then_some(join)
    }

    /// Stores a value that the evaluation of `place` cannot change.
    pub(super) fn assign_to(&mut self, place: &'static Expr, value: &Value) -> Flow<()> {
        if let Some(join) = self.unassigned(place) {
            return self.arrive(join, value);
        }
        let place = self.place(place, true)?;
        self.store(&place, value)
    }

    pub(super) fn value_then_place(&mut self, place: &'static Expr, value: &'static Expr) -> Flow<(Value, Value)> {
        if let Expr::Number { ty: NumberType::Context, .. } = value {
            let place = self.place(place, true)?;
            let value = self.value_in(value, scalar_type(&place))?;
            return Ok((place, value));
        }
        let value = self.value(value)?;
        let held = self.hold(value);
        let place = self.place(place, true)?;
        Ok((place, self.release(held)?))
    }
}
