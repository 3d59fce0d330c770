//! Variables that can be assigned, and assignments.

use super::MemoryModel;
use super::freedoms::{Holder, Home};
use super::storage::{Storage, pointer_into};
use crate::compile::ir::{BinaryOp, Expr, Stmt};
use crate::compile::lower::Flow;
use crate::compile::lower::builder::Fresh;
use crate::compile::lower::value::{Leaf, Role, Value};
use rustc_hash::FxHashMap;

impl MemoryModel {
    /// Keeps `value` in variables that can be assigned. Without a `holder`, the variables are free to refer to
    /// anything. The `fresh` temporaries belong to `value` alone, so they become its variables without a copy.
    pub fn keep_mutable(&mut self, value: &Value, name: &str, holder: Option<Holder>, fresh: Fresh) -> Flow {
        // An iterator or a closure does not show which temporaries it reads.
        let fresh = if value.is_abstract() || self.reads_a_temporary_twice(value, fresh) { Fresh::NONE } else { fresh };
        let mut positions = 0..;
        value.map_parts(name, &mut |name, part| {
            let home = holder
                .zip(positions.next())
                .map_or(Home::FREE, |(holder, position)| self.freedoms.home_of(holder, position, part));
            let kept = match part {
                Value::Leaf(leaf) => Value::Leaf(self.keep_leaf(leaf, name, Role::Data, Storage::Mutable, fresh)?),
                Value::Array(array) if home.is_copied() => self.copy_of(&array.view, name)?,
                _ => {
                    let part = if home.is_assigned() { part.detached() } else { part.clone() };
                    part.map(name, &mut |name, role, leaf| {
                        self.keep_leaf(leaf, name, role, home.storage_of(role), fresh)
                    })?
                }
            };
            Ok(kept.with_home(Some(home)))
        })
    }

    /// Whether two parts of `value` read the same `fresh` temporary. Neither part may then take that temporary over.
    fn reads_a_temporary_twice(&self, value: &Value, fresh: Fresh) -> bool {
        let mut readers = FxHashMap::default();
        let leaves = if self.builder.has_any(fresh) { value.leaves() } else { Vec::new() };
        leaves.iter().enumerate().any(|(position, (_, leaf))| {
            let mut is_read_by_another = |node: &Expr| {
                let temporary = node.as_var().filter(|var| fresh.contains(*var) && self.builder.is_temporary(*var));
                temporary.is_some_and(|var| *readers.entry(var).or_insert(position) != position)
            };
            leaf.expr.any(&mut is_read_by_another) || leaf.is_allowed().any(&mut is_read_by_another)
        })
    }

    /// Makes the variables that a loop updates, which start as `first`.
    pub fn accumulator(&mut self, name: &str, first: &Value) -> Flow {
        self.keep_mutable(first, name, None, Fresh::NONE)
    }

    /// `place = value`.
    pub fn store(&mut self, place: &Value, value: &Value) -> Flow<()> {
        let value = self.coerced_for(place, value)?;
        // In `p = Point { x: p.y, y: p.x }` the first write must not change what the second reads.
        let value = if place.leaves().len() > 1 { self.freeze(&value)? } else { value };
        self.builder.writes += 1;
        self.store_parts(place, &value)
    }

    fn store_parts(&mut self, place: &Value, value: &Value) -> Flow<()> {
        match (place, value) {
            (Value::Leaf(place), Value::Leaf(value)) => self.assign(place, value),
            _ if place.lacks_payload() && !value.lacks_payload() => self.refuse(
                "on the GPU this variable starts as a `None` whose type nothing shows: start it as `None`, and then assign it",
            ),
            (Value::Record(_, places), Value::Record(_, values)) => {
                places.iter().zip(values).try_for_each(|(place, value)| self.store_parts(place, value))?;
                places.iter().skip(values.len()).for_each(|payload| self.drop_value(payload));
                Ok(())
            }
            (Value::Ref(_), Value::Ref(_)) | (Value::Array(_), Value::Array(_)) if place.home().is_some() => {
                self.rebind(place, &value.detached())
            }
            _ if place.is_abstract() => {
                self.refuse("on the GPU an iterator or a closure cannot be assigned: use a new `let`")
            }
            _ => self.refuse(
                "on the GPU a reference or an array cannot be assigned through a `&mut` that is chosen while the kernel \
                 runs: assign it in each branch",
            ),
        }
    }

    /// Makes a variable refer to other memory. If this pass took the variable not to change in that way, only records
    /// the need, and the kernel is lowered again.
    fn rebind(&mut self, place: &Value, value: &Value) -> Flow<()> {
        let Some(home) = place.home() else { unreachable!("only a variable is assigned") };
        let place = place.detached();
        if !self.freedoms.allows(home, &place, value) {
            return Ok(());
        }
        match (&place, value) {
            (Value::Array(to), Value::Array(from)) if home.is_copied() => self.copy(&to.view, &from.view),
            _ => self.fill(&place, value),
        }
    }

    /// Writes each leaf of `place`. `value` must not read `place`, and both are [detached](Value::detached).
    pub fn fill(&mut self, place: &Value, value: &Value) -> Flow<()> {
        // If the value is a `None` without a payload, the place keeps its old payload, but drops the arrays in it.
        let value = self.coerced_for(place, value)?.completed(place, "", &mut |_, payload| {
            self.drop_value(payload);
            Flow::Ok(payload.clone())
        })?;
        let (places, values) = (place.leaves(), value.leaves());
        if places.len() != values.len() {
            return self
                .refuse("on the GPU these values must have one type without a coercion: write `&*` or `&..[..]`");
        }
        for ((role, place), (value_role, value)) in places.iter().zip(&values) {
            let (place, mut value) = match (role, value_role) {
                _ if place.expr == value.expr && value.guards.is_empty() => continue,
                (Role::Owner, _) => {
                    self.hand_over(&place.expr, &value.expr);
                    continue;
                }
                (Role::Referent, _) if place.expr.ty() != value.expr.ty() => {
                    return self.refuse("on the GPU references to arrays of two lengths do not meet: write `&..[..]`");
                }
                (Role::Referent, Role::Referent) => (place.expr.address().into(), self.address(value).into()),
                (Role::Referent, _) => return self.refuse("a `&mut` and a `&` meet here: make both a `&`"),
                _ => (place.clone(), value.clone()),
            };
            if place.expr.is_pointer() {
                value.expr = pointer_into(value.expr, place.expr.space());
            }
            self.assign(&place, &value)?;
        }
        Ok(())
    }

    /// Writes a scalar, a pointer or an array, if the guards of the place allow. A value whose own guards fail is
    /// written as zeros.
    pub fn assign(&mut self, place: &Leaf, value: &Leaf) -> Flow<()> {
        let write = |value: Expr| Stmt::Assign { place: place.expr.clone(), value };
        let statement = match value.is_array() {
            true if !value.guards.is_empty() => {
                let zeros = Expr::word(value.expr.ty().clone(), 0);
                Stmt::If {
                    condition: value.is_allowed(),
                    then: vec![write(value.expr.clone())],
                    otherwise: vec![write(zeros)],
                }
            }
            true => write(value.expr.clone()),
            false => write(self.load(value)),
        };
        self.builder.emit_if(place.is_allowed(), vec![statement]);
        Ok(())
    }

    pub fn swap(&mut self, a: Value, b: Value) -> Flow<()> {
        let (a, b) = (self.pinned(a)?, self.pinned(b)?);
        let (old, new) = (self.moved_out(&a)?, self.taken(b.clone())?);
        self.store(&a, &new)?;
        self.store(&b, &old)
    }

    /// Moves the value out of a place that is about to be written, into variables that the write cannot change.
    pub fn moved_out(&mut self, place: &Value) -> Flow {
        let value = self.taken(place.clone())?;
        self.freeze(&value)
    }

    /// Pairs `item` with the count in `tally`, and then adds one to `tally`.
    pub fn numbered(&mut self, item: Value, tally: &Value) -> Flow {
        let pair = self.freeze(&Value::tuple([tally.clone(), item]))?;
        let next = self.scalar_of(tally)?.binary(BinaryOp::Add, &Expr::usize(1));
        self.store(tally, &next.into()).map(|()| pair)
    }
}
