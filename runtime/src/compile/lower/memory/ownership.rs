//! Who owns each local and shared array, and what it means to use a place as a value.
//!
//! Each owner in Rust, named or temporary, has a pointer variable that holds its array's address. A move or a drop sets
//! the pointer to null. A jump does not, since the pointer variable then ends with its braces.
//! [`placement`](crate::compile::placement) reads these variables to tell which memory is free, and then removes every
//! owner that is not needed while the kernel runs.

use super::MemoryModel;
use crate::compile::ir::{Expr, Init, Space, Stmt, Type, VarId};
use crate::compile::lower::Flow;
use crate::compile::lower::iterators::Iter;
use crate::compile::lower::value::{Array, Value, View};

/// Rust's scopes around this point, the innermost last, each with the owners that it drops at its end.
#[derive(Default)]
pub struct Scopes(Vec<Vec<VarId>>);

/// One of the scopes that are open.
#[derive(Clone, Copy, Default)]
pub struct ScopeId(usize);

impl ScopeId {
    pub fn outer(self) -> Self {
        Self(self.0 - 1)
    }
}

impl Scopes {
    pub fn enter(&mut self) {
        self.0.push(Vec::new());
    }

    pub fn innermost(&self) -> ScopeId {
        ScopeId(self.0.len() - 1)
    }

    fn add(&mut self, owner: VarId, scope: ScopeId) {
        self.0[scope.0].push(owner);
    }

    /// Hands `owner` to the scope `to`, if the scope `from` has it.
    pub fn pass(&mut self, owner: VarId, from: ScopeId, to: ScopeId) {
        if let Some(position) = self.0[from.0].iter().rposition(|known| *known == owner) {
            self.0[from.0].remove(position);
            self.add(owner, to);
        }
    }
}

/// The null pointer, which stands for the owner of an array that nothing owns or that no declaration can give out
/// again.
pub fn no_owner(start: &Expr) -> Expr {
    let Type::Pointer(element, _) = start.ty() else { unreachable!("an array starts at a pointer") };
    Expr::word(Type::Pointer(element.clone(), Space::Any), 0)
}

/// The owners in `value`. With `is_borrowed_too`, also the owners behind its references.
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

impl MemoryModel {
    /// Ends the innermost scope, and drops its arrays except those that `result` owns or borrows. `result` is `None` if
    /// the scope ends in a jump.
    pub fn leave_scope(&mut self, result: Option<&Value>) {
        let inner = self.scopes.innermost();
        if let Some(value) = result {
            if !self.scopes.0[inner.0].is_empty() && inner.0 > 0 {
                owners_in(value, true).into_iter().for_each(|owner| self.scopes.pass(owner, inner, inner.outer()));
            }
            self.drop_temporaries();
        }
        self.scopes.0.pop();
    }

    /// Drops the arrays that the innermost scope owns so far. The scope keeps its owners, for its other paths.
    pub fn drop_temporaries(&mut self) {
        self.scopes.0[self.scopes.innermost().0].clone().into_iter().for_each(|owner| self.disown(owner));
    }

    /// Declares an owner in the innermost scope.
    pub fn new_owner(&mut self, name: &str, array: Expr) -> Expr {
        let array = array.cast(no_owner(&array).ty().clone());
        let owner = self.builder.declare(name, array.ty().clone(), Init::Value(array));
        self.note_owner(owner, self.scopes.innermost());
        self.builder.place(owner)
    }

    pub fn note_owner(&mut self, owner: VarId, scope: ScopeId) {
        self.builder.make_changing(owner);
        self.declared.arrays.owners.insert(owner);
        self.scopes.add(owner, scope);
    }

    fn disown(&mut self, owner: VarId) {
        let place = self.builder.place(owner);
        self.builder.emit(Stmt::Assign { value: no_owner(&place), place });
    }

    pub fn drop_value(&mut self, value: &Value) {
        owners_in(value, false).into_iter().for_each(|owner| self.disown(owner));
    }

    /// Drops `value` unless `is_kept` holds, for a value that holds a closure and so cannot be chosen by a branch. The
    /// dropped arrays' pointers become null, so that placement does not take them for stale pointers into reused
    /// memory.
    pub fn dropped_unless(&mut self, is_kept: &Expr, value: &Value) -> Flow {
        let mut starts = Vec::new();
        let value = self.with_start_variables(value, &mut starts)?;
        let owners = owners_in(&value, false).into_iter().map(|owner| self.builder.place(owner));
        let clear = |place: Expr| Stmt::Assign { value: Expr::word(place.ty().clone(), 0), place };
        let statements = owners.chain(starts).map(clear).collect();
        self.builder.emit_if(is_kept.not(), statements);
        Ok(value)
    }

    /// Gives each array in `value` a new variable for its pointer, and adds those variables to `starts`.
    fn with_start_variables(&mut self, value: &Value, starts: &mut Vec<Expr>) -> Flow {
        value.map_parts("", &mut |_, part| match part {
            Value::Closure(closure) => closure.map_owned(&mut |owned| self.with_start_variables(owned, starts)),
            Value::Array(array) if !array.home.is_some_and(|home| home.is_copied()) => {
                let start =
                    self.builder.declare("start", array.view.start.ty().clone(), Init::Value(array.view.start.clone()));
                self.builder.make_changing(start);
                let view = View { start: self.builder.place(start), ..array.view.clone() };
                starts.push(view.start.clone());
                Ok(Value::Array(Array { view, ..array.clone() }))
            }
            _ => Ok(part.clone()),
        })
    }

    /// Moves an array from the owner `from` to the owner `to`, which drops the array that it had.
    pub fn hand_over(&mut self, to: &Expr, from: &Expr) {
        self.builder.emit(Stmt::Assign { place: to.clone(), value: from.clone() });
        from.as_var().into_iter().for_each(|from| self.disown(from));
    }

    /// Uses `place` as a value: its arrays move to new owners, and its closures get copies of their variables.
    pub fn taken(&mut self, place: Value) -> Flow {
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

    /// What `clone` gives. Local and shared arrays are not `Clone`, so `value` holds none.
    pub fn cloned(&mut self, value: Value) -> Flow {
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
