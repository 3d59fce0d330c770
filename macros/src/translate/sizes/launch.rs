//! Finds what keeps a launch from knowing a size: a thread's position, memory, or a variable that changes.
//!
//! This finds only what the function itself shows. Lowering decides the rest, such as a helper's parameters.

use super::Sizes;
use crate::errors::snippet;
use crate::key::Key;
use crate::names::spelling;
use crate::parse::unfold::bare;
use crate::resolve::arrays::Declaration;
use crate::resolve::paths::{is_about_threads, last_two};
use crate::translate::constness::{Constant, Constness, Origin};
use crate::translate::facts::Variables;
use crate::translate::reach::Reach;
use std::collections::{BTreeMap, HashMap};
use syn::visit::{self, Visit};
use syn::{Expr, UnOp};
use syntax::LocalId;
use syntax::methods::{Properties, Property};

/// What a size rests on.
#[derive(Clone, Default)]
pub struct Grounds {
    /// Each reason why the launch does not know the size, with the `let` through which it came, if any.
    obstacles: BTreeMap<String, Option<String>>,
    /// The constant parts of the size that rest on calls or doubts.
    pub constants: Vec<Constant>,
}

impl Grounds {
    /// Ends the sentence "the size must be known at launch, but ...", unless the launch may know it.
    pub fn obstacle(&self) -> Option<String> {
        let (reason, through) = self.obstacles.first_key_value()?;
        Some(through.as_ref().map_or(reason.clone(), |through| format!("{through}, and {reason}")))
    }
}

impl<'a> Sizes<'a> {
    pub fn grounds_of(&self, shape: &'a Expr, variables: &Variables<'a>) -> Grounds {
        let mut search = Search { sizes: self, variables, found: Grounds::default(), known: HashMap::new() };
        search.visit_expr(shape);
        search.found
    }
}

/// What is wanted of an expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Wanted {
    Value,
    Length,
}

struct Search<'s, 'a> {
    sizes: &'s Sizes<'a>,
    variables: &'s Variables<'a>,
    found: Grounds,
    /// The obstacles of the variables that were searched already.
    known: HashMap<(LocalId, Wanted), Vec<String>>,
}

impl<'a> Visit<'a> for Search<'_, 'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        if let Some(constant) = self.sizes.constants.get(&Key::of(expr)) {
            return self.found.constants.push(constant.clone());
        }
        match expr {
            Expr::MethodCall(call) if Properties::of(&spelling(&call.method)).has(Property::Measures) => {
                self.length(&call.receiver);
            }
            Expr::Index(syn::ExprIndex { expr: base, .. })
            | Expr::MethodCall(syn::ExprMethodCall { receiver: base, .. })
                if self.is_memory(base) =>
            {
                self.note(format!("`{}` is read from memory", snippet(expr)));
            }
            Expr::Field(field) if differs_between_threads(&field.base) => self.note_position(expr),
            Expr::Call(_) if differs_between_threads(expr) => self.note_position(expr),
            Expr::Call(call) => {
                // A helper may use no more of a slice than its length.
                for argument in &call.args {
                    if self.is_memory(argument) { self.length(argument) } else { self.visit_expr(argument) }
                }
            }
            Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => self.note("a launch runs no loop".into()),
            Expr::Path(_) => {
                self.sizes.names.named_by(expr).into_iter().for_each(|id| self.variable(id, Wanted::Value))
            }
            _ => visit::visit_expr(self, expr),
        }
    }
}

/// Whether `expr` calls a built-in of `thread`, `block` or `warp` that gives no size of the launch.
fn differs_between_threads(expr: &Expr) -> bool {
    let Expr::Call(call) = bare(expr) else { return false };
    let Expr::Path(path) = bare(&call.func) else { return false };
    is_about_threads(path) && last_two(path).1.is_some_and(|name| name != "dim" && name != "threads")
}

impl<'a> Search<'_, 'a> {
    fn note(&mut self, obstacle: String) {
        self.found.obstacles.insert(obstacle, None);
    }

    fn note_position(&mut self, expr: &Expr) {
        self.note(format!("only a thread knows `{}`", snippet(expr)));
    }

    /// Whether `expr` is a slice, or a local or shared array, whose elements are no constants.
    fn is_memory(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Reference(syn::ExprReference { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: inner, .. }) => self.is_memory(inner),
            Expr::Index(part) => matches!(bare(&part.index), Expr::Range(_)) && self.is_memory(&part.expr),
            Expr::MethodCall(call) => {
                Properties::of(&spelling(&call.method)).has(Property::KeepsShape) && self.is_memory(&call.receiver)
            }
            other if Declaration::of(other).is_some() => true,
            other => self
                .sizes
                .names
                .named_by(other)
                .map(|id| self.variables.facts(id))
                .is_some_and(|facts| facts.reach == Reach::VIEW && matches!(facts.constness, Constness::RunTime(_))),
        }
    }

    /// The obstacles that `search` finds, which are not added to those found so far.
    fn apart(&mut self, search: impl FnOnce(&mut Self)) -> BTreeMap<String, Option<String>> {
        let outer = std::mem::take(&mut self.found.obstacles);
        search(self);
        std::mem::replace(&mut self.found.obstacles, outer)
    }

    fn variable(&mut self, id: LocalId, wanted: Wanted) {
        let Some(definition) = self.sizes.variables.get(&id) else { return };
        let (name, constness) = (&definition.name.ident, self.variables.facts(id).constness);
        match (&constness, definition.value) {
            (Constness::Constant(constant), _) => self.found.constants.push(constant.clone()),
            _ if wanted == Wanted::Value && definition.name.mutability.is_some() => {
                self.note(Origin::Mutable(name).explanation());
            }
            (Constness::RunTime(origin), None) => match **origin {
                Origin::Bound(_, kind) if wanted == Wanted::Value && !kind.ends_with("parameter") => {
                    self.note(origin.explanation());
                }
                _ => {}
            },
            (_, Some(value)) => {
                if !self.known.contains_key(&(id, wanted)) {
                    let found = self.apart(|this| match wanted {
                        Wanted::Value => this.visit_expr(value),
                        Wanted::Length => this.length(value),
                    });
                    self.known.insert((id, wanted), found.into_keys().collect());
                }
                let through = format!("`{name}` comes from `{}`", snippet(value));
                let obstacles = self.known[&(id, wanted)].iter().map(|it| (it.clone(), Some(through.clone())));
                self.found.obstacles.extend(obstacles);
            }
        }
    }

    /// Searches what the length of the slice or array `expr` rests on.
    fn length(&mut self, expr: &'a Expr) {
        match bare(expr) {
            Expr::Reference(syn::ExprReference { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: inner, .. }) => self.length(inner),
            Expr::Index(part) => {
                let Expr::Range(range) = bare(&part.index) else { return };
                let of_start = self.apart(|this| range.start.iter().for_each(|start| this.visit_expr(start)));
                let of_end = self.apart(|this| match &range.end {
                    Some(end) => this.visit_expr(end),
                    None => this.length(&part.expr),
                });
                // What both ends rest on may cancel, as in `i * n..(i + 1) * n`.
                let is_in_both = |obstacle: &String| of_start.contains_key(obstacle) && of_end.contains_key(obstacle);
                let left = of_start.iter().chain(&of_end).filter(|(obstacle, _)| !is_in_both(obstacle));
                self.found.obstacles.extend(left.map(|(obstacle, through)| (obstacle.clone(), through.clone())));
            }
            other => self.sizes.names.named_by(other).into_iter().for_each(|id| self.variable(id, Wanted::Length)),
        }
    }
}
