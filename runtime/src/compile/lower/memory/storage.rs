//! Loading values, and keeping them in variables.
//!
//! A value is made of expressions that are evaluated where they are finally used. So a value that has to outlast a
//! write must first be *frozen*: each part that a write could change is copied to a variable.

use super::MemoryModel;
use crate::compile::ir::*;
use crate::compile::lower::Flow;
use crate::compile::lower::builder::{Fresh, Guard, VariableKind, is_cheap};
use crate::compile::lower::value::{Leaf, Role, Value};

/// How a leaf is kept.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    /// As an expression that is cheap to repeat and never changes.
    Frozen,
    /// In a variable of the user's name.
    Named,
    /// In a variable that can be assigned.
    Mutable,
    /// In a variable that can be assigned, and that may point into any space if it is a pointer.
    MutableAnywhere,
}

/// A value that waits while later operands are evaluated.
pub struct Held {
    pub value: Value,
    position: usize,
    writes: usize,
}

impl MemoryModel {
    /// The value of a scalar leaf, which is 0 if a guard fails.
    pub fn load(&self, leaf: &Leaf) -> Expr {
        let zero = Expr::word(leaf.expr.ty().clone(), 0);
        leaf.is_allowed().select(&self.builder.known_entry(&leaf.expr).unwrap_or_else(|| leaf.expr.clone()), &zero)
    }

    /// The address of a place. A pointer cannot carry guards, so a thread that failed one of the place's deferred
    /// checks ends here. The address of the payload of a `None` is null.
    pub fn address(&mut self, leaf: &Leaf) -> Expr {
        let mut address = leaf.expr.address();
        for Guard { holds, check } in &leaf.guards {
            match check {
                Some(check) => self.builder.emit(Stmt::Check(CheckStmt {
                    holds: holds.clone(),
                    passed: None,
                    ..CheckStmt::clone(check)
                })),
                None => address = holds.select(&address, &Expr::word(address.ty().clone(), 0)),
            }
        }
        address
    }

    pub fn freeze(&mut self, value: &Value) -> Flow {
        value.map("value", &mut |name, role, leaf| self.keep_leaf(leaf, name, role, Storage::Frozen, Fresh::NONE))
    }

    /// Freezes the indices and pointers in `place`, so that it names the same memory after later statements.
    pub fn pinned(&mut self, place: Value) -> Flow {
        self.freeze_behind(place, true)
    }

    /// The value of a place, frozen but for its arrays, which are not copied. Nothing may write those arrays while the
    /// value is in use.
    pub fn settled(&mut self, place: Value) -> Flow {
        self.freeze_behind(place, false)
    }

    fn freeze_behind(&mut self, place: Value, mutable: bool) -> Flow {
        let Value::Ref(reference) = self.freeze(&Value::reference(place, mutable))? else {
            unreachable!("a reference was frozen")
        };
        Ok(*reference.to)
    }

    /// Keeps `value` in variables that never change. The `fresh` temporaries belong to `value` alone, so they become
    /// its variables without a copy.
    pub fn keep(&mut self, value: &Value, name: &str, fresh: Fresh) -> Flow {
        value.map_parts(name, &mut |name, part| {
            let kept =
                part.map(name, &mut |name, role, leaf| self.keep_leaf(leaf, name, role, Storage::Named, fresh))?;
            Ok(kept.with_home(None))
        })
    }

    pub fn keep_leaf(&mut self, leaf: &Leaf, name: &str, role: Role, storage: Storage, fresh: Fresh) -> Flow<Leaf> {
        let is_mutable = matches!(storage, Storage::Mutable | Storage::MutableAnywhere);
        let value = match role {
            Role::Owner if is_mutable && leaf.expr.as_var().is_none() => {
                return Ok(self.new_owner(name, leaf.expr.clone()).into());
            }
            Role::Owner => return Ok(leaf.clone()),
            Role::Referent if !is_mutable => {
                return Ok(Leaf { expr: self.builder.pin(&leaf.expr), guards: leaf.guards.clone() });
            }
            Role::Referent => self.address(leaf),
            _ if leaf.is_array() => leaf.expr.clone(),
            _ => self.load(leaf),
        };
        let value = if storage == Storage::MutableAnywhere { pointer_into(value, Space::Any) } else { value };
        let takes_over = |var: &VarId| match self.builder.state(*var).kind {
            _ if !fresh.contains(*var) => false,
            VariableKind::Temporary => true,
            VariableKind::ReadOnly => !is_mutable,
            VariableKind::Named => false,
        };
        let needs_no_variable = match storage {
            Storage::Mutable | Storage::MutableAnywhere => false,
            _ if leaf.is_array() => leaf.guards.is_empty() && self.builder.is_stable(&value),
            Storage::Frozen => is_cheap(&value) && self.builder.is_stable(&value),
            Storage::Named if matches!(role, Role::Start | Role::Extent) => {
                is_whole(&value) && self.builder.is_stable(&value)
            }
            Storage::Named => value.as_word().is_some(),
        };
        let var = match value.as_var().filter(takes_over) {
            Some(var) => var,
            None if needs_no_variable => return Ok(value.into()),
            None if matches!(value.ty(), Type::Array(..)) && !leaf.guards.is_empty() => {
                let var = self.builder.declare(name, value.ty().clone(), Init::Later);
                self.assign(&self.builder.place(var).into(), leaf)?;
                var
            }
            None => self.builder.declare(name, value.ty().clone(), Init::Value(value)),
        };
        if storage != Storage::Frozen {
            self.builder.kernel.variables[var.0].name = name.into();
            self.builder.state_mut(var).kind = VariableKind::Named;
        }
        if is_mutable {
            self.builder.make_changing(var);
        }
        let place = self.builder.place(var);
        Ok(if role == Role::Referent { place.index(&Expr::usize(0)) } else { place }.into())
    }

    pub fn hold(&mut self, value: Value) -> Held {
        Held { value, position: self.builder.statements().len(), writes: self.builder.writes }
    }

    /// Gives a held value as it was when it was held. Values must be released in the reverse order of holding.
    pub fn release(&mut self, held: Held) -> Flow {
        if held.writes == self.builder.writes {
            return Ok(held.value);
        }
        let later = self.builder.statements().split_off(held.position);
        let value = self.freeze(&held.value);
        self.builder.statements().extend(later);
        value
    }
}

/// Whether a view's pointer or extent is simple enough to need no variable: a constant, a variable, or a whole array.
fn is_whole(expr: &Expr) -> bool {
    match expr.kind() {
        ExprKind::Address(place) => {
            matches!(place.kind(), ExprKind::Index { base: array, index } if array.as_var().is_some() && index.as_int() == Some(0))
        }
        _ => expr.as_word().is_some() || expr.as_var().is_some(),
    }
}

/// Casts `pointer` to the type of a pointer into `space`.
pub fn pointer_into(pointer: Expr, space: Space) -> Expr {
    let Type::Pointer(element, _) = pointer.ty() else { return pointer };
    pointer.cast(Type::Pointer(element.clone(), space))
}
