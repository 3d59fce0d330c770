//! Who owns each local and shared array, and what it means to use a place as a value.
//!
//! Each owner in Rust, named or temporary, has a pointer variable that holds its array's address. A move or a drop sets
//! that to null, and the end of the variable's braces does the same for a jump. [`placement`](crate::compile::placement) reads
//! these variables to tell which memory is free, and then removes all that it does not need while the kernel runs.

use super::iterators::Iter;
use super::value::{Array, Value, View};
use super::{Flow, Lowering};
use crate::compile::ir::{Expr, Init, Space, Stmt, Type, VarId};

/// Rust's scopes around this point, the innermost last, each with the owners that it drops at its end.
#[derive(Default)]
pub struct Scopes(Vec<Vec<VarId>>);

impl Scopes {
    pub fn innermost(&self) -> usize {
        self.0.len() - 1
    }

    pub fn add(&mut self, owner: VarId, scope: usize) {
        self.0[scope].push(owner);
    }

    /// Hands `owner` from the scope `from`, if that has it, to the scope `to`.
    pub fn pass(&mut self, owner: VarId, from: usize, to: usize) {
        if let Some(position) = self.0[from].iter().rposition(|known| *known == owner) {
            self.0[from].remove(position);
            self.add(owner, to);
        }
    }
}

/// The owner of an array that nothing owns, or that no declaration can give out again.
pub fn no_owner(start: &Expr) -> Expr {
    let Type::Pointer(element, _) = start.ty() else { unreachable!("an array starts at a pointer") };
    Expr::word(Type::Pointer(element.clone(), Space::Any), 0)
}

/// The owners in `value`, and with `is_borrowed_too` those behind its references.
pub fn owners_in(value: &Value, is_borrowed_too: bool) -> Vec<VarId> {
    let all = |values: Vec<&Value>| values.into_iter().flat_map(|value| owners_in(value, is_borrowed_too)).collect();
    match value {
        Value::Array(array) => Vec::from_iter(array.owner.as_var()),
        Value::Record(_, parts) => all(parts.iter().collect()),
        Value::Ref(reference) if is_borrowed_too => all(vec![&reference.to]),
        Value::Closure(closure) => all(closure.owned()),
        Value::Iter(items) => all(Iter::clone(items).closures().into_iter().map(|closure| &*closure).collect()),
        _ => Vec::new(),
    }
}

impl Lowering {
    /// Lowers one of Rust's scopes. What the value that it gives owns or borrows lives on in the scope around it.
    pub(super) fn scoped(&mut self, lower: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.scopes.0.push(Vec::new());
        let result = lower(self);
        let inner = self.scopes.innermost();
        if let Ok(value) = &result {
            if !self.scopes.0[inner].is_empty() && inner > 0 {
                owners_in(value, true).into_iter().for_each(|owner| self.scopes.pass(owner, inner, inner - 1));
            }
            self.drop_temporaries();
        }
        self.scopes.0.pop();
        result
    }

    /// Lowers a call, which drops those of its `arguments` that it does not give back.
    pub(super) fn consuming(&mut self, arguments: &[Value], lower: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.scoped(|this| {
            let inner = this.scopes.innermost();
            let owners = arguments.iter().flat_map(|argument| owners_in(argument, false));
            owners.for_each(|owner| this.scopes.pass(owner, inner - 1, inner));
            lower(this)
        })
    }

    /// Drops what the innermost scope owns so far, on this path only.
    pub(super) fn drop_temporaries(&mut self) {
        self.scopes.0[self.scopes.innermost()].clone().into_iter().for_each(|owner| self.disown(owner));
    }

    /// Declares an owner in the innermost scope.
    pub(super) fn new_owner(&mut self, name: &str, array: Expr) -> Expr {
        let array = array.cast(no_owner(&array).ty().clone());
        let owner = self.declare(name, array.ty().clone(), Init::Value(array));
        self.note_owner(owner, self.scopes.innermost());
        self.kernel.place(owner)
    }

    pub(super) fn note_owner(&mut self, owner: VarId, scope: usize) {
        self.make_changing(owner);
        self.arrays.owners.insert(owner);
        self.scopes.add(owner, scope);
    }

    fn disown(&mut self, owner: VarId) {
        let place = self.kernel.place(owner);
        self.emit(Stmt::Assign { value: no_owner(&place), place });
    }

    pub(super) fn drop_value(&mut self, value: &Value) {
        owners_in(value, false).into_iter().for_each(|owner| self.disown(owner));
    }

    /// Drops a value that no branch can choose, unless it `is_kept`. Its pointers then lead nowhere, so that placement
    /// sees that they are not used after their memory has been given out again.
    pub(super) fn dropped_unless(&mut self, is_kept: &Expr, value: &Value) -> Flow {
        let mut starts = Vec::new();
        let value = self.with_start_variables(value, &mut starts)?;
        self.when(is_kept.not(), |this| {
            this.drop_value(&value);
            for place in starts {
                this.emit(Stmt::Assign { value: Expr::word(place.ty().clone(), 0), place });
            }
            Ok(())
        })?;
        Ok(value)
    }

    /// The same value, where each array is reached through one of the variables that it adds to `starts`.
    fn with_start_variables(&mut self, value: &Value, starts: &mut Vec<Expr>) -> Flow {
        value.map_parts("", &mut |_, part| match part {
            Value::Closure(closure) => closure.map_owned(&mut |owned| self.with_start_variables(owned, starts)),
            Value::Array(array) if !array.home.is_some_and(|home| home.is_copied()) => {
                let start = self.declare("start", array.view.start.ty().clone(), Init::Value(array.view.start.clone()));
                self.make_changing(start);
                let view = View { start: self.kernel.place(start), ..array.view.clone() };
                starts.push(view.start.clone());
                Ok(Value::Array(Array { view, ..array.clone() }))
            }
            _ => Ok(part.clone()),
        })
    }

    /// Moves an array from one owner to another, which drops what it had.
    pub(super) fn hand_over(&mut self, to: &Expr, from: &Expr) {
        self.emit(Stmt::Assign { place: to.clone(), value: from.clone() });
        from.as_var().into_iter().for_each(|from| self.disown(from));
    }

    /// The value of a place. Its arrays move to owners of their own, and its closures get copies of their variables.
    pub(super) fn taken(&mut self, place: Value) -> Flow {
        if !place.is_changed_by_moving() {
            return Ok(place);
        }
        place.map_parts("", &mut |_, part| match part {
            Value::Closure(closure) => self.copy_of_closure(closure),
            Value::Iter(_) => self.cloned(part.clone()),
            Value::Array(array) if array.home.is_some_and(|home| home.is_copied()) => {
                self.copy_of(&array.view, "moved")
            }
            Value::Array(Array { view, owner, .. }) => {
                let new_owner = self.new_owner("moved", owner.clone());
                self.drop_value(part);
                Ok(Value::Array(Array { view: view.clone(), owner: new_owner, home: None }))
            }
            _ => Ok(part.clone()),
        })
    }

    /// What `clone` gives. Only values without arrays have it.
    pub(super) fn cloned(&mut self, value: Value) -> Flow {
        value.map_parts("", &mut |_, part| {
            let Value::Iter(items) = part else { return self.taken(part.clone()) };
            let mut items = Iter::clone(items);
            for closure in items.closures() {
                *closure = self.taken(closure.clone())?;
            }
            Ok(items.into())
        })
    }
}
