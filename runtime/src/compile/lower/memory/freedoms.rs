//! The *freedom* of each reference and array in a `mut` variable: in which ways assignments may change it.
//!
//! A reference or an array in a `mut` variable is first lowered as if the variable never changed: its length stays a
//! constant, and its pointer takes no register. An assignment that needs more freedom records that need, and the whole
//! kernel is then lowered again. Repeating finds every assignment, also one through a `&mut` in another function.

use super::storage::Storage;
use crate::compile::ir::{Space, Type};
use crate::compile::lower::syntax_id::SyntaxId;
use crate::compile::lower::value::{Array, Role, Value};
use rustc_hash::FxHashMap;
use std::convert::Infallible;

/// A small local array that is assigned is copied, since a pointer to it would keep it out of registers.
const MOST_COPIED_BYTES: usize = 256;

/// The binding, the temporary or the capture in the source that makes a variable. It is the same in every pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Holder(SyntaxId);

impl Holder {
    pub fn of<Node>(node: &'static Node) -> Self {
        Self(SyntaxId::of(node))
    }
}

/// One part of a variable, by its position when the variable's tuples, structs and `Option`s are flattened.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct VariablePart {
    holder: Holder,
    position: usize,
}

/// The part of a variable that holds one reference or array, and how far it may change.
#[derive(Clone, Copy, PartialEq)]
pub struct Home {
    /// `None` for a variable that has every freedom from the start, as in [`Home::FREE`].
    part: Option<VariablePart>,
    freedom: Freedom,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Freedom {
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
    /// The variable may refer to other memory of the same space.
    Moving,
    Anywhere,
}

/// What earlier passes over this kernel found its variables to need.
#[derive(Default)]
pub struct Freedoms {
    needed: FxHashMap<VariablePart, Freedom>,
    /// Whether this pass found a new need. The kernel that such a pass builds is thrown away.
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

    pub fn storage_of(self, role: Role) -> Storage {
        match (role, self.freedom.start) {
            (Role::Extent, _) if self.freedom.changes_shape => Storage::Mutable,
            (Role::Extent, _) | (_, Start::Fixed | Start::Copied) => Storage::Named,
            (_, Start::Moving) => Storage::Mutable,
            (_, Start::Anywhere) => Storage::MutableAnywhere,
        }
    }
}

impl Freedoms {
    /// The home for the part of `holder` at `position`, which starts out as `first`.
    pub fn home_of(&mut self, holder: Holder, position: usize, first: &Value) -> Home {
        let part = VariablePart { holder, position };
        let home = Home { part: Some(part), freedom: self.needed.get(&part).copied().unwrap_or_default() };
        match first {
            // An array that was copied in another call or pass may now start as one that cannot be.
            Value::Array(array) if home.is_copied() && !can_be_copied(array, array) => {
                self.grant(home, Freedom { start: Start::Moving, ..home.freedom })
            }
            _ => home,
        }
    }

    /// Whether `home`, which holds `place`, has the freedom to be assigned `value`. If not, it gets that freedom in the
    /// next pass.
    pub fn allows(&mut self, home: Home, place: &Value, value: &Value) -> bool {
        let needed = freedom_for(place, value, home.freedom);
        let needs_more = home.part.is_some() && needed != home.freedom;
        if needs_more {
            self.grant(home, needed);
        }
        !needs_more
    }

    /// Notes for the next pass that a variable needs more freedom, and gives `home` with that freedom.
    fn grant(&mut self, home: Home, needed: Freedom) -> Home {
        if let Some(part) = home.part {
            let known = self.needed.entry(part).or_default();
            known.start = known.start.max(needed.start);
            known.changes_shape |= needed.changes_shape;
            self.have_grown = true;
        }
        Home { freedom: needed, ..home }
    }
}

/// The freedom that a variable needs in order to be assigned `value`, when it holds `place` and has the freedom
/// `so_far`.
fn freedom_for(place: &Value, value: &Value, so_far: Freedom) -> Freedom {
    if let (Value::Array(to), Value::Array(from)) = (place, value)
        && so_far.start <= Start::Copied
        && can_be_copied(to, from)
    {
        return Freedom { start: Start::Copied, ..so_far };
    }
    let mut needed = Freedom { start: so_far.start.max(Start::Moving), ..so_far };
    // If the value is a `None` without a payload, the place keeps its old payload.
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
