//! Joins: where several paths each give a value, they all assign it to one set of variables.

use super::MemoryModel;
use super::freedoms::Home;
use super::ownership::ScopeId;
use crate::compile::input::RustType;
use crate::compile::ir::*;
use crate::compile::lower::builder::VariableKind;
use crate::compile::lower::value::{Leaf, RecordKind, Role, Value};
use crate::compile::lower::{Flow, Stop};

#[derive(Clone, Copy)]
pub struct JoinId(usize);

/// The way out of a loop, a block or a call, and where its value goes.
#[derive(Clone, Copy)]
pub struct Exit {
    pub label: Label,
    pub join: JoinId,
}

pub struct Join {
    name: &'static str,
    /// The depth of the list that declares the join's variables, ahead of the statement that is being built.
    depth: usize,
    /// The scope that drops the arrays in the value.
    scope: ScopeId,
    /// The variables, in the shape of a value. They are made when the first value arrives, since only a value tells the
    /// type.
    pub slots: Option<Value>,
    pub variables: Vec<VarId>,
    /// Whether the join is a variable that the user's code can assign, and so can change after the paths have met.
    is_late_variable: bool,
    /// The type to which each value is coerced, if the user wrote one.
    pub declared: Option<&'static RustType>,
}

impl MemoryModel {
    pub fn join(&mut self, name: &'static str, is_late_variable: bool) -> JoinId {
        let (depth, scope) = (self.builder.depth(), self.scopes.innermost());
        self.joins.push(Join {
            name,
            depth,
            scope,
            slots: None,
            variables: Vec::new(),
            is_late_variable,
            declared: None,
        });
        JoinId(self.joins.len() - 1)
    }

    pub fn declare_type_of(&mut self, join: JoinId, ty: Option<&'static RustType>) {
        self.joins[join.0].declared = ty;
    }

    pub fn joined(&self, join: JoinId) -> &Join {
        &self.joins[join.0]
    }

    pub fn exit(&mut self) -> Exit {
        Exit { label: self.builder.label(), join: self.join("result", false) }
    }

    /// The value that the paths gave. Diverges if no path arrived.
    pub fn outcome(&self, join: JoinId) -> Flow {
        self.joined(join).slots.clone().ok_or(Stop::Diverged)
    }

    pub fn leave<T>(&mut self, exit: Exit, value: &Value) -> Flow<T> {
        self.arrive(exit.join, value)?;
        self.builder.emit(Stmt::Break(exit.label));
        Err(Stop::Diverged)
    }

    /// Assigns the value of the current path to the join's variables.
    pub fn arrive(&mut self, join: JoinId, value: &Value) -> Flow<()> {
        let value = self.coerced_to(self.joined(join).declared, value)?;
        self.reserve(join, &value)?;
        self.fill(&self.outcome(join)?.detached(), &value.detached())
    }

    /// Declares the join's variables, in the shape of `value`. The variables of an `Option` start as `None`.
    pub fn reserve(&mut self, join: JoinId, value: &Value) -> Flow<()> {
        if value.is_abstract() {
            return self
                .refuse("an iterator or a closure cannot be chosen while the kernel runs: use it inside each branch");
        }
        // A `None` without a payload leaves the payload's variables as they are.
        let has_option = value.any(&|part| matches!(part, Value::Record(RecordKind::Option, _)));
        let init = if has_option { Init::Zero } else { Init::Later };
        let Join { name, is_late_variable, .. } = *self.joined(join);
        // Rust also coerces the earlier branches to the type of a later one.
        let known = self.joined(join).slots.as_ref().map(|known| known.no_deeper_than(value));
        let mut new_slots = |name: &str, value: &Value| {
            value.map_parts(name, &mut |name, part| {
                let mut slot = |name: &str, role, leaf: &Leaf| {
                    Flow::Ok(self.slot(join, name, role, leaf, Some(Space::Any), init.clone()))
                };
                Flow::Ok(part.map(name, &mut slot)?.with_home(is_late_variable.then_some(Home::FREE)))
            })
        };
        let slots = match known {
            Some(known) => known.completed(&value.detached(), name, &mut new_slots)?,
            None => new_slots(name, &value.detached())?,
        };
        self.joins[join.0].slots = Some(slots);
        Ok(())
    }

    /// Gives the join's value when only this one path arrives. Unlike in [`Self::arrive`], constants stay constants,
    /// and pointers keep their memory spaces.
    pub fn arrive_alone(&mut self, join: JoinId, value: &Value) -> Flow {
        let Join { name, depth, declared, .. } = *self.joined(join);
        self.coerced_to(declared, value)?.map(name, &mut |name, role, leaf| {
            let is_inner = |node: &Expr| matches!(node.kind(), ExprKind::Var(var, Space::Local | Space::Shared) if self.builder.state(*var).depth > depth);
            let is_fixed = if role == Role::Referent { self.builder.is_pinned(&leaf.expr) } else { self.builder.is_stable(&leaf.expr) };
            if is_fixed && leaf.guards.is_empty() && !leaf.expr.any(&mut |node| is_inner(node)) {
                return Ok(leaf.clone());
            }
            let slot = self.slot(join, name, role, leaf, None, Init::Later);
            match role {
                Role::Referent => {
                    let pointer = self.address(leaf);
                    self.assign(&slot.expr.address().into(), &pointer.into())?;
                }
                Role::Owner => self.hand_over(&slot.expr, &leaf.expr),
                _ => self.assign(&slot, leaf)?,
            }
            Ok(slot)
        })
    }

    /// Declares one of the join's variables, with the type of `like`. If `space` is given, a pointer's type points into
    /// that space.
    fn slot(&mut self, join: JoinId, name: &str, role: Role, like: &Leaf, space: Option<Space>, init: Init) -> Leaf {
        let ty = match if role == Role::Referent { like.expr.address().ty().clone() } else { like.expr.ty().clone() } {
            Type::Pointer(element, own) => Type::Pointer(element, space.unwrap_or(own)),
            other => other,
        };
        let Join { depth, scope, is_late_variable, .. } = *self.joined(join);
        let var = self.builder.declare_at(depth, name, ty, if role == Role::Owner { Init::Zero } else { init });
        if is_late_variable {
            self.builder.state_mut(var).kind = VariableKind::Named;
            self.builder.make_changing(var);
        }
        if role == Role::Owner {
            self.note_owner(var, scope);
        }
        self.joins[join.0].variables.push(var);
        let place = self.builder.place(var);
        if role == Role::Referent { place.index(&Expr::usize(0)) } else { place }.into()
    }
}
