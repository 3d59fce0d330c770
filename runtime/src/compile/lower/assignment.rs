//! Variables that can be assigned, and assignments.
//!
//! A reference or an array in a `mut` variable starts out as if the variable never changed: its length stays a constant,
//! and its pointer takes no register. An assignment that needs more notes what the variable must be free to do, and the
//! kernel is then lowered again. That finds every assignment, also those through a `&mut` in another function.

use super::storage::Storage;
use super::value::{Array, Leaf, Role, Value};
use super::{Flow, Lowering};
use crate::compile::ir::{Expr, Space, Stmt, Type};
use std::collections::HashMap;
use std::convert::Infallible;

/// A small local array that is assigned is copied, since a pointer to it would keep it out of registers.
const MOST_COPIED_BYTES: usize = 256;

/// The binding, or the temporary, in the source that makes a variable. It is known by its address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Holder(usize);

impl Holder {
    pub fn of<T>(syntax: &'static T) -> Self {
        Self(std::ptr::from_ref(syntax).addr())
    }
}

/// The part of a variable that holds one reference or array.
#[derive(Clone, Copy, PartialEq)]
pub struct Home {
    /// With the position among the variable's parts. A variable that is free to do anything needs none.
    part: Option<(Holder, usize)>,
    freedom: Freedom,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Freedom {
    start: Start,
    changes_shape: bool,
}

/// How the memory that a variable refers to may change.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Start {
    #[default]
    Fixed,
    /// The variable keeps its own array, and an assignment copies the elements.
    Copied,
    /// Within one kind of memory.
    Moving,
    Anywhere,
}

/// What earlier passes over this kernel found its variables to need.
#[derive(Default)]
pub struct Freedoms {
    needed: HashMap<(Holder, usize), Freedom>,
    /// Whether this pass found more, so that what it writes is of no use.
    pub have_grown: bool,
}

impl Home {
    pub const FREE: Self = Self { part: None, freedom: Freedom { start: Start::Anywhere, changes_shape: true } };

    pub fn is_assigned(self) -> bool {
        self.freedom != Freedom::default()
    }

    pub fn is_copied(self) -> bool {
        self.freedom.start == Start::Copied
    }

    fn storage_of(self, role: Role) -> Storage {
        match (role, self.freedom.start) {
            (Role::Extent, _) if self.freedom.changes_shape => Storage::Mutable,
            (Role::Extent, _) | (_, Start::Fixed | Start::Copied) => Storage::Named,
            (_, Start::Moving) => Storage::Mutable,
            (_, Start::Anywhere) => Storage::MutableAnywhere,
        }
    }
}

impl Lowering {
    /// Keeps `value` in variables that can be assigned. Without a holder they are free to refer to anything.
    /// Temporaries from the number `fresh` on belong to the value alone, and are taken over.
    pub(super) fn keep_mutable(&mut self, value: &Value, name: &str, holder: Option<Holder>, fresh: usize) -> Flow {
        // An iterator or a closure does not show which temporaries it reads.
        let fresh = if value.is_abstract() || self.reads_a_temporary_twice(value, fresh) { usize::MAX } else { fresh };
        let mut positions = 0..;
        value.map_parts(name, &mut |name, part| {
            let home = holder.zip(positions.next()).map_or(Home::FREE, |part| Home {
                part: Some(part),
                freedom: self.freedoms.needed.get(&part).copied().unwrap_or_default(),
            });
            let home = match part {
                // What the variable starts with may differ between calls, and between passes.
                Value::Array(array) if home.is_copied() && !can_be_copied(array, array) => {
                    self.grant(home, Freedom { start: Start::Moving, ..home.freedom })
                }
                _ => home,
            };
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

    /// Whether two parts of `value` read one temporary from the number `fresh` on, so that neither may change it.
    fn reads_a_temporary_twice(&self, value: &Value, fresh: usize) -> bool {
        let mut readers = HashMap::new();
        let leaves = if fresh < self.kernel.variables.len() { value.leaves() } else { Vec::new() };
        leaves.iter().enumerate().any(|(position, (_, leaf))| {
            let mut is_read_by_another = |node: &Expr| {
                let temporary = node.as_var().filter(|var| var.0 >= fresh && self.is_temporary(*var));
                temporary.is_some_and(|var| *readers.entry(var).or_insert(position) != position)
            };
            leaf.expr.any(&mut is_read_by_another) || leaf.is_allowed().any(&mut is_read_by_another)
        })
    }

    /// Variables that a loop updates.
    pub(super) fn accumulator(&mut self, name: &str, first: &Value) -> Flow {
        self.keep_mutable(first, name, None, usize::MAX)
    }

    /// `place = value`.
    pub(super) fn store(&mut self, place: &Value, value: &Value) -> Flow<()> {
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

    /// Makes a variable refer to other memory, or notes that it must be free to.
    fn rebind(&mut self, place: &Value, value: &Value) -> Flow<()> {
        let Some(home) = place.home() else { unreachable!("only a variable is assigned") };
        let place = place.detached();
        let needed = freedom_for(&place, value, home.freedom);
        if home.part.is_some() && needed != home.freedom {
            self.grant(home, needed);
            return Ok(());
        }
        match (&place, value) {
            (Value::Array(to), Value::Array(from)) if home.is_copied() => self.copy(&to.view, &from.view),
            _ => self.fill(&place, value),
        }
    }

    /// Notes for the next pass that a variable needs more freedom, and gives the home that has it.
    fn grant(&mut self, home: Home, needed: Freedom) -> Home {
        if let Some(part) = home.part {
            let known = self.freedoms.needed.entry(part).or_default();
            known.start = known.start.max(needed.start);
            known.changes_shape |= needed.changes_shape;
            self.freedoms.have_grown = true;
        }
        Home { freedom: needed, ..home }
    }

    /// Writes each leaf of `place`, which `value` does not read. Both are [detached](Value::detached).
    pub(super) fn fill(&mut self, place: &Value, value: &Value) -> Flow<()> {
        // A payload that the value lacks stays as it is, but owns nothing any more.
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
                value.expr = self.pointer_into(value.expr, place.expr.space());
            }
            self.assign(&place, &value)?;
        }
        Ok(())
    }

    /// Writes a scalar, a pointer or an array, if the guards of the place allow. What a guard keeps from being read is 0.
    pub(super) fn assign(&mut self, place: &Leaf, value: &Leaf) -> Flow<()> {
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
        self.when(place.is_allowed(), |this| {
            this.emit(statement);
            Ok(())
        })
    }
}

/// What a variable with the freedom `so_far`, which holds `place`, needs in order to be given `value`.
fn freedom_for(place: &Value, value: &Value, so_far: Freedom) -> Freedom {
    if let (Value::Array(to), Value::Array(from)) = (place, value)
        && so_far.start <= Start::Copied
        && can_be_copied(to, from)
    {
        return Freedom { start: Start::Copied, ..so_far };
    }
    let mut needed = Freedom { start: so_far.start.max(Start::Moving), ..so_far };
    // A payload that the value lacks stays as it is.
    let Ok(value) = value.completed::<Infallible>(place, "", &mut |_, payload| Ok(payload.clone()));
    for ((role, place), (_, value)) in place.leaves().iter().zip(&value.leaves()) {
        let is_null = value.expr.roots().is_empty();
        match role {
            Role::Extent => needed.changes_shape |= place.expr != value.expr,
            Role::Start | Role::Referent if !is_null && place.expr.space() != value.expr.space() => {
                needed.start = Start::Anywhere;
            }
            _ => {}
        }
    }
    needed
}

fn can_be_copied(to: &Array, from: &Array) -> bool {
    let element_bytes = to.view.start.ty().element().map_or(0, Type::size);
    let is_small = to.view.len().as_word().is_some_and(|len| len as usize * element_bytes <= MOST_COPIED_BYTES);
    let are_local = [to, from].iter().all(|array| array.view.start.space() == Space::Local);
    is_small && are_local && to.view.shape == from.view.shape
}
