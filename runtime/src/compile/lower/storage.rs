//! Loading values, and keeping them in variables.
//!
//! A value is made of expressions that are evaluated where they are finally used. So one that has to outlast a write
//! must first be *frozen*: copied to variables, as far as that write could change it.

use super::builder::Origin;
use super::value::{Guard, Leaf, Role, Value};
use super::{Flow, Lowering};
use crate::compile::ir::*;
use warpsmith_syntax as syntax;

/// How a leaf is kept.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    /// So that it is cheap to repeat and never changes.
    Frozen,
    /// In a variable of the user's name.
    Named,
    /// In a variable that can be assigned.
    Mutable,
    /// The same, and a pointer in it may point into any kind of memory.
    MutableAnywhere,
}

/// A value that waits while later operands are evaluated.
pub struct Held {
    value: Value,
    position: usize,
    writes: usize,
}

fn is_cheap(expr: &Expr) -> bool {
    const MOST_NODES: usize = 32;
    let mut nodes = 0;
    let is_memory = |node: &Expr| matches!(node.kind(), ExprKind::Index(..) | ExprKind::Native(..));
    let mut is_costly = |node: &Expr| {
        nodes += 1;
        nodes > MOST_NODES || is_memory(node)
    };
    match expr.kind() {
        ExprKind::Address(place) => is_cheap_place(place),
        _ => !expr.any(&mut is_costly),
    }
}

fn is_cheap_place(place: &Expr) -> bool {
    match place.kind() {
        ExprKind::Index(base, index) => is_cheap_place(base) && is_cheap(index),
        ExprKind::Field(base, _) => is_cheap_place(base),
        _ => true,
    }
}

impl Lowering {
    /// Whether no later statement can change the value of `expr`.
    pub(super) fn is_stable(&self, expr: &Expr) -> bool {
        match expr.kind() {
            ExprKind::Var(var, _) => !self.builder.states[var.0].changing,
            ExprKind::Address(place) => self.is_pinned(place),
            ExprKind::Index(base, _) if matches!(base.ty(), Type::Pointer(_, space) if !matches!(space, Space::ReadOnly | Space::Constant)) => {
                false
            }
            _ => expr.operands().into_iter().all(|operand| self.is_stable(operand)),
        }
    }

    /// Whether no later statement can change which place this is.
    pub(super) fn is_pinned(&self, place: &Expr) -> bool {
        match place.kind() {
            ExprKind::Index(base, index) if matches!(base.ty(), Type::Pointer(..)) => {
                self.is_stable(base) && self.is_stable(index)
            }
            ExprKind::Index(base, index) => self.is_pinned(base) && self.is_stable(index),
            ExprKind::Field(base, _) => self.is_pinned(base),
            _ => true,
        }
    }

    fn pin(&mut self, place: &Expr) -> Expr {
        match place.kind() {
            _ if self.is_pinned(place) => place.clone(),
            ExprKind::Index(base, index) => {
                let base = if let Type::Pointer(..) = base.ty() { self.frozen(base.clone()) } else { self.pin(base) };
                base.index(&self.frozen_as("index", index.clone()))
            }
            _ => place.map_operands(|base| self.pin(base)),
        }
    }

    /// `expr`, or a copy if it should not be evaluated twice in a row.
    pub(super) fn repeatable(&mut self, name: &str, expr: Expr) -> Expr {
        if is_cheap(&expr) { expr } else { self.temporary(name, expr) }
    }

    pub(super) fn frozen(&mut self, expr: Expr) -> Expr {
        self.frozen_as("value", expr)
    }

    pub(super) fn frozen_as(&mut self, name: &str, expr: Expr) -> Expr {
        if is_cheap(&expr) && self.is_stable(&expr) { expr } else { self.temporary(name, expr) }
    }

    /// The value of a scalar leaf, which is 0 if a guard fails.
    pub(super) fn load(&self, leaf: &Leaf) -> Expr {
        let zero = Expr::word(leaf.expr.ty().clone(), 0);
        leaf.is_allowed().select(&self.known_entry(&leaf.expr).unwrap_or_else(|| leaf.expr.clone()), &zero)
    }

    /// The address of a place. A pointer has no guard, so a thread that failed one of its checks ends here. The payload
    /// of a `None` has no address.
    pub(super) fn address(&mut self, leaf: &Leaf) -> Expr {
        let mut address = leaf.expr.address();
        for Guard { holds, check } in &leaf.guards {
            match check {
                Some(check) => {
                    self.emit(Stmt::Check(Check { holds: holds.clone(), passed: None, ..Check::clone(check) }))
                }
                None => address = holds.select(&address, &Expr::word(address.ty().clone(), 0)),
            }
        }
        address
    }

    /// The same pointer, of the type for one into `space`.
    pub(super) fn pointer_into(&self, pointer: Expr, space: Space) -> Expr {
        let Type::Pointer(element, _) = pointer.ty() else { return pointer };
        pointer.cast(Type::Pointer(element.clone(), space))
    }

    pub(super) fn freeze(&mut self, value: &Value) -> Flow {
        value.map("value", &mut |name, role, leaf| self.keep_leaf(leaf, name, role, Storage::Frozen, usize::MAX))
    }

    /// The same place, wherever later statements put its indices and pointers.
    pub(super) fn pinned(&mut self, place: Value) -> Flow {
        self.freeze_behind(place, true)
    }

    /// The value of a place, frozen but for its arrays, which are not copied. Nothing may write those while it is in use.
    pub(super) fn settled(&mut self, place: Value) -> Flow {
        self.freeze_behind(place, false)
    }

    fn freeze_behind(&mut self, place: Value, mutable: bool) -> Flow {
        let Value::Ref(reference) = self.freeze(&Value::reference(place, mutable))? else {
            unreachable!("a reference was frozen")
        };
        Ok(*reference.to)
    }

    /// Keeps `value` in variables that never change. Temporaries from the number `fresh` on belong to it alone, and are
    /// taken over.
    pub(super) fn keep(&mut self, value: &Value, name: &str, fresh: usize) -> Flow {
        value.map_parts(name, &mut |name, part| {
            let kept =
                part.map(name, &mut |name, role, leaf| self.keep_leaf(leaf, name, role, Storage::Named, fresh))?;
            Ok(kept.with_home(None))
        })
    }

    pub(super) fn keep_leaf(
        &mut self,
        leaf: &Leaf,
        name: &str,
        role: Role,
        storage: Storage,
        fresh: usize,
    ) -> Flow<Leaf> {
        let is_mutable = matches!(storage, Storage::Mutable | Storage::MutableAnywhere);
        let value = match role {
            Role::Owner if is_mutable && leaf.expr.as_var().is_none() => {
                return Ok(self.new_owner(name, leaf.expr.clone()).into());
            }
            Role::Owner => return Ok(leaf.clone()),
            Role::Referent if !is_mutable => {
                return Ok(Leaf { expr: self.pin(&leaf.expr), guards: leaf.guards.clone() });
            }
            Role::Referent => self.address(leaf),
            _ if leaf.is_array() => leaf.expr.clone(),
            _ => self.load(leaf),
        };
        let value = if storage == Storage::MutableAnywhere { self.pointer_into(value, Space::Any) } else { value };
        let takes_over = |var: &VarId| match self.builder.states[var.0].origin {
            _ if var.0 < fresh => false,
            Origin::Temporary => true,
            Origin::ReadOnly => !is_mutable,
            Origin::Named => false,
        };
        let needs_no_variable = match storage {
            Storage::Mutable | Storage::MutableAnywhere => false,
            _ if leaf.is_array() => leaf.guards.is_empty() && self.is_stable(&value),
            Storage::Frozen => is_cheap(&value) && self.is_stable(&value),
            Storage::Named if matches!(role, Role::Start | Role::Extent) => is_whole(&value) && self.is_stable(&value),
            Storage::Named => value.as_word().is_some(),
        };
        let var = match value.as_var().filter(takes_over) {
            Some(var) => var,
            None if needs_no_variable => return Ok(value.into()),
            None if matches!(value.ty(), Type::Array(..)) && !leaf.guards.is_empty() => {
                let var = self.declare(name, value.ty().clone(), Init::Later);
                self.assign(&self.kernel.place(var).into(), leaf)?;
                var
            }
            None => self.declare(name, value.ty().clone(), Init::Value(value)),
        };
        if storage != Storage::Frozen {
            self.kernel.variables[var.0].name = name.into();
            self.builder.states[var.0].origin = Origin::Named;
        }
        if is_mutable {
            self.make_changing(var);
        }
        let place = self.kernel.place(var);
        Ok(if role == Role::Referent { place.index(&Expr::usize(0)) } else { place }.into())
    }

    pub(super) fn hold(&mut self, value: Value) -> Held {
        Held { value, position: self.statements().len(), writes: self.builder.writes }
    }

    /// The value as it was when it was held. Those held later are released first.
    pub(super) fn release(&mut self, held: Held) -> Flow {
        if held.writes == self.builder.writes {
            return Ok(held.value);
        }
        let later = self.statements().split_off(held.position);
        let value = self.freeze(&held.value);
        self.statements().extend(later);
        value
    }

    /// Evaluates operands from left to right.
    pub(super) fn in_order(&mut self, operands: impl IntoIterator<Item = &'static syntax::Expr>) -> Flow<Vec<Value>> {
        self.in_order_with(operands, |_| None)
    }

    /// Two operands of one type, which a literal among them takes from the other, or else from `context`.
    pub(super) fn pair(
        &mut self,
        [left, right]: [&'static syntax::Expr; 2],
        context: Option<Scalar>,
    ) -> Flow<[Value; 2]> {
        let is_swapped = matches!(left, syntax::Expr::Number { ty: syntax::NumberType::Context, .. });
        let operands = if is_swapped { [right, left] } else { [left, right] };
        let values = self.in_order_with(operands, |first| first.and_then(super::expr::scalar_type).or(context))?;
        Ok([0, 1].map(|side| values[side ^ usize::from(is_swapped)].clone()))
    }

    /// `context` gives the type of a literal that has none of its own, from the first operand's value.
    pub(super) fn in_order_with(
        &mut self,
        operands: impl IntoIterator<Item = &'static syntax::Expr>,
        context: impl Fn(Option<&Value>) -> Option<Scalar>,
    ) -> Flow<Vec<Value>> {
        let mut held: Vec<Held> = Vec::new();
        for operand in operands {
            let value = self.value_in(operand, context(held.first().map(|first| &first.value)))?;
            held.push(self.hold(value));
        }
        let mut values = held.into_iter().rev().map(|held| self.release(held)).collect::<Flow<Vec<_>>>()?;
        values.reverse();
        Ok(values)
    }
}

/// Whether a view's pointer or extent is simple enough to stand for itself: a constant, a variable, or a whole array.
fn is_whole(expr: &Expr) -> bool {
    match expr.kind() {
        ExprKind::Address(place) => {
            matches!(place.kind(), ExprKind::Index(array, index) if array.as_var().is_some() && index.as_int() == Some(0))
        }
        _ => expr.as_word().is_some() || expr.as_var().is_some(),
    }
}
