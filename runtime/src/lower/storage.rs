//! Loading values, keeping them in variables, and storing them.
//!
//! A value is made of expressions that are evaluated where they are finally used. So one that has to outlast a write
//! must first be *frozen*: copied to variables, as far as that write could change it.

use super::builder::Origin;
use super::value::{Leaf, Role, Value};
use super::{Flow, Lowering};
use crate::ir::*;
use crate::tree::syntax;

/// How a value is kept.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeping {
    /// So that it is cheap to repeat and never changes.
    Frozen,
    /// In variables of the user's name.
    Named,
    /// In variables that can be assigned. With `rebound`, its references and views can be too.
    Mutable { rebound: bool },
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

    /// The address of a place. A pointer has no guard, so a thread that failed one of its checks ends here.
    pub(super) fn address(&mut self, leaf: &Leaf) -> Expr {
        for guard in &leaf.guards {
            if let Some(check) = &guard.check {
                self.emit(Stmt::Check(Check { holds: guard.holds.clone(), passed: None, ..Check::clone(check) }));
            }
        }
        leaf.expr.address()
    }

    /// The same pointer, of a type that can point into any memory.
    pub(super) fn anywhere(&mut self, pointer: Expr) -> Expr {
        let Type::Pointer(element, space) = pointer.ty() else { return pointer };
        self.local_became_any |= *space == Space::Local;
        pointer.cast(Type::Pointer(element.clone(), Space::Any))
    }

    pub(super) fn freeze(&mut self, value: &Value) -> Flow {
        self.keep(value, "value", Keeping::Frozen, usize::MAX)
    }

    /// Keeps `value`. Temporaries from the number `fresh` on belong to it alone, and are taken over.
    pub(super) fn keep(&mut self, value: &Value, name: &str, keeping: Keeping, fresh: usize) -> Flow {
        value.map(name, &mut |name, role, leaf| {
            let keeping = match keeping {
                Keeping::Mutable { rebound: false } if role != Role::Data => Keeping::Named,
                other => other,
            };
            self.keep_leaf(leaf, name, role, keeping, fresh)
        })
    }

    fn keep_leaf(&mut self, leaf: &Leaf, name: &str, role: Role, keeping: Keeping, fresh: usize) -> Flow<Leaf> {
        let is_mutable = matches!(keeping, Keeping::Mutable { .. });
        let value = match role {
            Role::Referent if !is_mutable => {
                return Ok(Leaf { expr: self.pin(&leaf.expr), guards: leaf.guards.clone() });
            }
            Role::Referent => self.address(leaf),
            _ if leaf.is_array() => leaf.expr.clone(),
            _ => self.load(leaf),
        };
        let value = if is_mutable { self.anywhere(value) } else { value };
        let takes_over = |var: &VarId| match self.builder.states[var.0].origin {
            _ if var.0 < fresh => false,
            Origin::Temporary => true,
            Origin::ReadOnly => !is_mutable,
            Origin::Named => false,
        };
        let needs_no_variable = match keeping {
            Keeping::Mutable { .. } => false,
            _ if leaf.is_array() => leaf.guards.is_empty() && self.is_stable(&value),
            Keeping::Frozen => is_cheap(&value) && self.is_stable(&value),
            Keeping::Named if role == Role::View => is_whole(&value) && self.is_stable(&value),
            Keeping::Named => value.as_word().is_some(),
        };
        let var = match value.as_var().filter(takes_over) {
            Some(var) => var,
            None if needs_no_variable => return Ok(value.into()),
            None if matches!(value.ty(), Type::Array(..)) && !leaf.guards.is_empty() => {
                let var = self.declare(name, value.ty().clone(), Init::Zero);
                self.kernel.variables[var.0].mutable = true;
                self.assign(&self.kernel.place(var).into(), leaf)?;
                var
            }
            None => self.declare(name, value.ty().clone(), Init::Value(value)),
        };
        if keeping != Keeping::Frozen {
            self.kernel.variables[var.0].name = name.into();
            self.builder.states[var.0].origin = Origin::Named;
        }
        if is_mutable {
            self.make_changing(var);
        }
        let place = self.kernel.place(var);
        Ok(if role == Role::Referent { place.index(&Expr::usize(0)) } else { place }.into())
    }

    /// Writes a scalar or an array, if the guards of both sides allow.
    pub(super) fn assign(&mut self, place: &Leaf, value: &Leaf) -> Flow<()> {
        let (allowed, value) = match value.is_array() {
            true => (place.is_allowed().binary(BinaryOp::And, &value.is_allowed()), value.expr.clone()),
            false => (place.is_allowed(), self.load(value)),
        };
        self.when(allowed, |this| {
            this.emit(Stmt::Assign { place: place.expr.clone(), value });
            Ok(())
        })
    }

    /// `place = value`.
    pub(super) fn store(&mut self, place: &Value, value: &Value) -> Flow<()> {
        let can_be_rebound = |(role, leaf): &(Role, Leaf)| {
            let variable = if *role == Role::Referent { leaf.expr.address() } else { leaf.expr.clone() };
            *role == Role::Data || variable.as_var().is_some_and(|var| self.builder.states[var.0].changing)
        };
        let leaves = place.leaves();
        if place.is_abstract() || !leaves.iter().all(can_be_rebound) {
            return self
                .refuse("a reference, a slice, an iterator or a closure cannot be replaced here: use a new `let`");
        }
        // In `p = Point { x: p.y, y: p.x }` the first write must not change what the second reads.
        let value = if leaves.len() > 1 { self.freeze(value)? } else { value.clone() };
        self.builder.writes += 1;
        self.fill(place, &value)
    }

    /// Writes each leaf of `place`, which `value` does not read.
    pub(super) fn fill(&mut self, place: &Value, value: &Value) -> Flow<()> {
        for ((role, place), (value_role, value)) in place.leaves().iter().zip(&value.leaves()) {
            let (place, value) = match (role, value_role) {
                (Role::Referent, Role::Referent) => (place.expr.address().into(), self.address(value).into()),
                (Role::Referent, _) => return self.refuse("a `&mut` and a `&` meet here: make both a `&`"),
                _ => (place.clone(), value.clone()),
            };
            let value = if place.expr.space() == Space::Any && value.guards.is_empty() {
                self.anywhere(value.expr).into()
            } else {
                value
            };
            self.assign(&place, &value)?;
        }
        Ok(())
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
        let is_swapped = matches!(left, syntax::Expr::Number(_, syntax::NumberType::Context));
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
