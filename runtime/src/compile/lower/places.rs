//! Places: variables, fields, elements and sub-slices, with their bounds checks, and references to them.

use super::expr::scalar_type;
use super::frame::Local;
use super::memory::{Holder, JoinId, MemoryModel};
use super::value::{Array, Leaf, RecordKind, Role, Value};
use super::{Flow, Lowering};
use crate::compile::input::Indexer;
use crate::compile::ir::{self, Scalar};
use warpsmith_syntax::{Expr, LocalId, NumberType};

const NO_VARIABLE: &str = "this name is not a variable here";

impl Lowering {
    /// Lowers `expr` as a place. With `mutable`, an expression that is no place is put in a temporary that can be
    /// written.
    pub(super) fn place(&mut self, expr: &'static Expr, mutable: bool) -> Flow {
        match expr {
            Expr::Local(_) | Expr::Resolved(_) => match self.frame.local_of(expr) {
                Some(local) => self.variable_value(local),
                None => self.refuse(NO_VARIABLE),
            },
            Expr::Field { base, name } => {
                let base = self.place(base, mutable)?;
                let base = self.memory.peel(base)?;
                match base.kind().and_then(|kind| self.frame.position_of_field(kind, name)) {
                    Some(position) => Ok(base.parts()[position].clone()),
                    None => self.refuse(format!(
                        "the field `{name}` cannot be reached on the GPU: `Deref` is not followed, so name each field on the way"
                    )),
                }
            }
            Expr::Deref(reference) => match self.place(reference, false)? {
                Value::Ref(reference) => self.memory.follow(reference),
                Value::View(view) | Value::Array(Array { view, .. }) => Ok(Value::View(view)),
                _ => self.refuse("on the GPU `*` works only on a reference"),
            },
            Expr::Index { start, bracket, base, index, overload } => {
                let base = self.place(base, mutable)?;
                let base = self.memory.peel(base)?;
                let (before, first) = (base.clone(), self.memory.builder.statements().len());
                let indexer = self.indexer_of(&base, *overload);
                let literal_type = indexer.map_or(Some(Scalar::U64), Indexer::literal_type);
                let (base, index) = self.holding_place(base, |this| this.value_in(index, literal_type))?;
                check_reference_is_kept(&mut self.memory, &before, first)?;
                // Rust reports a plain array's fault where the expression starts, and any other at the bracket.
                self.memory.builder.at = if matches!(
                    (&base, &index),
                    (Value::Leaf(_) | Value::Record(RecordKind::Group, _), Value::Leaf(_))
                ) {
                    *start
                } else {
                    *bracket
                };
                match indexer {
                    Some(indexer) => self.own_element(base, &index, indexer, mutable),
                    None => self.memory.index(base, &index),
                }
            }
            _ => {
                let fresh = self.memory.builder.fresh();
                let value = self.value(expr)?;
                // `{ array }` is a copy, which a later write to the array does not reach.
                let is_stale_later = |(role, leaf): &(Role, Leaf)| {
                    *role == Role::Data && leaf.is_array() && !self.memory.builder.is_stable(&leaf.expr)
                };
                let place = if mutable {
                    self.memory.keep_mutable(&value, "value", Some(Holder::of(expr)), fresh)?
                } else if value.leaves().iter().any(is_stale_later) {
                    self.memory.freeze(&value)?
                } else {
                    value
                };
                self.note_temporary(expr, &place);
                Ok(place)
            }
        }
    }

    pub(super) fn variable_value(&self, local: LocalId) -> Flow {
        match self.frame.locals.get(&local) {
            Some(Local::Bound(value)) => Ok(value.clone()),
            Some(Local::Late(join)) => self.memory.outcome(*join),
            None => self.refuse(NO_VARIABLE),
        }
    }

    /// Evaluates `later`, and gives `place` with the indices and pointers that it had before `later`.
    pub(super) fn holding_place<T>(
        &mut self,
        place: Value,
        later: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<(Value, T)> {
        let held = self.memory.hold(Value::reference(place, true));
        let later = later(self)?;
        let Value::Ref(reference) = self.memory.release(held)? else { unreachable!("a reference was held") };
        Ok((*reference.to, later))
    }

    /// Lowers `place = value`. Rust evaluates the value first.
    pub(super) fn assignment(&mut self, place: &'static Expr, value: &'static Expr) -> Flow<()> {
        if self.unassigned(place).is_some() {
            let value = self.value(value)?;
            return self.assign_to(place, &value);
        }
        let (place, value) = self.value_then_place(place, value)?;
        self.memory.store(&place, &value)
    }

    /// The join of the variable that `place` names, if that variable was declared without a value and has not been
    /// assigned yet.
    fn unassigned(&self, place: &Expr) -> Option<JoinId> {
        let Local::Late(join) = *self.frame.locals.get(&self.frame.local_of(place)?)? else { return None };
        self.memory.joined(join).slots.is_none().then_some(join)
    }

    /// Stores a value that the evaluation of `place` cannot change.
    pub(super) fn assign_to(&mut self, place: &'static Expr, value: &Value) -> Flow<()> {
        if let Some(join) = self.unassigned(place) {
            return self.memory.arrive(join, value);
        }
        let place = self.place(place, true)?;
        self.memory.store(&place, value)
    }

    pub(super) fn value_then_place(&mut self, place: &'static Expr, value: &'static Expr) -> Flow<(Value, Value)> {
        if let Expr::Number { ty: NumberType::Context, .. } = value {
            let place = self.place(place, true)?;
            let value = self.value_in(value, scalar_type(&place))?;
            return Ok((place, value));
        }
        let value = self.value(value)?;
        let held = self.memory.hold(value);
        let place = self.place(place, true)?;
        Ok((place, self.memory.release(held)?))
    }
}

/// Refuses an index that assigns the reference to the plain array which it indexes, since Rust follows that reference
/// only after evaluating the index. The index's statements start at the position `first`.
fn check_reference_is_kept(memory: &mut MemoryModel, array: &Value, first: usize) -> Flow<()> {
    let Value::Leaf(array) = array else { return Ok(()) };
    let Some(pointer) = array.expr.root().map(|root| memory.builder.place(root)).filter(ir::Expr::is_pointer) else {
        return Ok(());
    };
    let assigns_it = |stmt: &ir::Stmt| matches!(stmt, ir::Stmt::Assign { place, .. } if *place == pointer);
    if ir::walk::holds_any(&memory.builder.statements()[first..], assigns_it) {
        return memory.refuse("on the GPU an index cannot assign the reference that it indexes: assign it first");
    }
    Ok(())
}
