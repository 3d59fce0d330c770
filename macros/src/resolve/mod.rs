//! Finds what each name and label in a body stands for, as far as a macro can tell. It refuses nothing.

pub mod arrays;
pub mod paths;
mod scopes;

use crate::key::Key;
use crate::names::is_capitalized;
use crate::parse::signature::Signature;
use crate::parse::unfold::bare;
use paths::as_ident;
use proc_macro2::Ident;
use scopes::{Scopes, Target, same_hygiene};
use std::collections::HashMap;
use std::ops::Range;
use syn::visit::{self, Visit};
use syn::{Expr, Pat};
use syntax::LocalId;

pub struct Variable<'a> {
    pub name: &'a Ident,
    /// Declared `mut`.
    pub is_mutable: bool,
    /// Declared without a value, so that its type is not known until it gets one.
    pub is_late: bool,
    /// Declared in a closure, so that its type may stay open until the closure is called.
    pub is_in_closure: bool,
}

/// A mention of a variable.
pub struct Mention {
    pub likeliest: LocalId,
    /// The variables that the name could mean, oldest first.
    pub candidates: Vec<LocalId>,
    /// False where `macro_rules!` hygiene may make the name mean another variable, or none.
    pub is_certain: bool,
    /// Whether a glob import is nearer to this mention than the variable is. It may import a constant of the same name.
    pub may_be_hidden: bool,
}

#[derive(Default)]
pub struct Resolution<'a> {
    variables: Vec<Variable<'a>>,
    mentions: HashMap<Key, Mention>,
    binders: HashMap<Key, LocalId>,
    distances: HashMap<Key, usize>,
}

impl<'a> Resolution<'a> {
    pub fn of(signature: &'a Signature, body: &'a syn::Block) -> Self {
        let mut resolver = Resolver::default();
        for parameter in &signature.parameters {
            resolver.bind(&parameter.pattern, Binding::default());
        }
        resolver.visit_block(body);
        Self { variables: resolver.scopes.into_variables(), ..resolver.found }
    }

    pub fn variable(&self, id: LocalId) -> &Variable<'a> {
        &self.variables[id.0]
    }

    pub fn mention(&self, expr: &Expr) -> Option<&Mention> {
        self.mentions.get(&Key::of(bare(expr)))
    }

    /// The variable that `expr` most likely is.
    pub fn named_by(&self, expr: &Expr) -> Option<LocalId> {
        self.mention(expr).map(|mention| mention.likeliest)
    }

    /// Whether `expr` is a variable whose type rustc has inferred at this point, so that added code may name its
    /// fields.
    pub fn is_typed_variable(&self, expr: &Expr) -> bool {
        self.named_by(expr)
            .map(|id| self.variable(id))
            .is_some_and(|variable| !variable.is_late && !variable.is_in_closure)
    }

    /// The variable that a name in a pattern declares. A name that declares none is a constant to compare with.
    pub fn declared_by(&self, name: &syn::PatIdent) -> Option<LocalId> {
        self.binders.get(&Key::of_pattern(name)).copied()
    }

    /// How many loops and labelled blocks lie between a `break` or a `continue` and its target. Gives 0 for a jump
    /// without a target, which rustc refuses.
    pub fn distance(&self, jump: &Expr) -> usize {
        self.distances.get(&Key::of(jump)).copied().unwrap_or(0)
    }
}

/// How the names of the current pattern are bound.
#[derive(Clone, Default)]
struct Binding {
    /// The pattern may fail, so a name in capitals is a constant.
    is_refutable: bool,
    is_late: bool,
    /// In an or-pattern, the variables that the first alternative declared, which the other alternatives share.
    shared: Range<usize>,
}

impl Binding {
    const REFUTABLE: Self = Self { is_refutable: true, is_late: false, shared: 0..0 };
}

#[derive(Default)]
struct Resolver<'a> {
    scopes: Scopes<'a>,
    binding: Binding,
    is_in_closure: bool,
    found: Resolution<'a>,
}

impl<'a> Resolver<'a> {
    fn bind(&mut self, pattern: &'a Pat, binding: Binding) {
        let outer = std::mem::replace(&mut self.binding, binding);
        self.visit_pat(pattern);
        self.binding = outer;
    }

    fn in_scope(&mut self, inside: impl FnOnce(&mut Self)) {
        let mark = self.scopes.mark();
        inside(self);
        self.scopes.leave(mark);
    }

    fn in_target(&mut self, label: &'a Option<syn::Label>, is_loop: bool, inside: impl FnOnce(&mut Self)) {
        self.scopes.targets.push(Target { label: label.as_ref().map(|label| &label.name.ident), is_loop });
        self.in_scope(inside);
        self.scopes.targets.pop();
    }

    fn mention(&self, name: &Ident) -> Option<Mention> {
        let (likeliest, candidates) = (self.scopes.find(name)?, self.scopes.candidates(name));
        let is_certain = candidates.len() == 1 && same_hygiene(self.scopes.name_of(likeliest), name);
        Some(Mention { likeliest, candidates, is_certain, may_be_hidden: self.scopes.may_be_hidden(name) })
    }

    fn is_constant(&self, pattern: &syn::PatIdent) -> bool {
        let name = &pattern.ident;
        // A variable of this name in scope rules out a constant, unless a nearer glob import brings one in.
        let may_be_constant = || self.scopes.find(name).is_none() || self.scopes.may_be_hidden(name);
        name == "None"
            || (self.binding.is_refutable && is_capitalized(name) && pattern.subpat.is_none() && may_be_constant())
    }
}

impl<'a> Visit<'a> for Resolver<'a> {
    fn visit_item(&mut self, _item: &'a syn::Item) {}

    fn visit_expr_const(&mut self, _block: &'a syn::ExprConst) {}

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Path(_) => {
                let mention = as_ident(expr).and_then(|name| self.mention(name));
                self.found.mentions.extend(mention.map(|mention| (Key::of(expr), mention)));
            }
            Expr::Break(syn::ExprBreak { label, .. }) | Expr::Continue(syn::ExprContinue { label, .. }) => {
                let distance = self.scopes.distance(label.as_ref().map(|label| &label.ident));
                self.found.distances.extend(distance.map(|distance| (Key::of(expr), distance)));
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_block(&mut self, block: &'a syn::Block) {
        self.in_scope(|this| {
            this.scopes.hide_behind_items(block);
            visit::visit_block(this, block);
        });
    }

    fn visit_local(&mut self, local: &'a syn::Local) {
        local.init.iter().for_each(|init| self.visit_local_init(init));
        let is_refutable = local.init.as_ref().is_some_and(|init| init.diverge.is_some());
        self.bind(&local.pat, Binding { is_refutable, is_late: local.init.is_none(), ..Binding::default() });
    }

    /// The variables stay in scope until the `if`, the `while` or the arm around the `let` ends.
    fn visit_expr_let(&mut self, test: &'a syn::ExprLet) {
        self.visit_expr(&test.expr);
        self.bind(&test.pat, Binding::REFUTABLE);
    }

    fn visit_expr_if(&mut self, branch: &'a syn::ExprIf) {
        self.in_scope(|this| {
            this.visit_expr(&branch.cond);
            this.visit_block(&branch.then_branch);
        });
        branch.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
    }

    fn visit_arm(&mut self, arm: &'a syn::Arm) {
        self.in_scope(|this| {
            this.bind(&arm.pat, Binding::REFUTABLE);
            arm.guard.iter().for_each(|(_, guard)| this.visit_expr(guard));
            this.visit_expr(&arm.body);
        });
    }

    fn visit_expr_block(&mut self, block: &'a syn::ExprBlock) {
        match block.label {
            Some(_) => self.in_target(&block.label, false, |this| this.visit_block(&block.block)),
            None => self.visit_block(&block.block),
        }
    }

    fn visit_expr_loop(&mut self, repeat: &'a syn::ExprLoop) {
        self.in_target(&repeat.label, true, |this| this.visit_block(&repeat.body));
    }

    fn visit_expr_while(&mut self, repeat: &'a syn::ExprWhile) {
        self.in_target(&repeat.label, true, |this| visit::visit_expr_while(this, repeat));
    }

    fn visit_expr_for_loop(&mut self, each: &'a syn::ExprForLoop) {
        self.visit_expr(&each.expr);
        self.in_target(&each.label, true, |this| {
            this.bind(&each.pat, Binding::default());
            this.visit_block(&each.body);
        });
    }

    fn visit_expr_closure(&mut self, closure: &'a syn::ExprClosure) {
        let outer_targets = std::mem::take(&mut self.scopes.targets);
        let was_in_closure = std::mem::replace(&mut self.is_in_closure, true);
        self.in_scope(|this| {
            closure.inputs.iter().for_each(|pattern| this.bind(pattern, Binding::default()));
            this.visit_expr(&closure.body);
        });
        self.scopes.targets = outer_targets;
        self.is_in_closure = was_in_closure;
    }

    fn visit_pat_or(&mut self, choices: &'a syn::PatOr) {
        let (first, mut binding) = (self.scopes.count(), self.binding.clone());
        for choice in &choices.cases {
            self.bind(choice, binding.clone());
            if binding.shared.is_empty() {
                binding.shared = first..self.scopes.count();
            }
        }
    }

    fn visit_pat_ident(&mut self, pattern: &'a syn::PatIdent) {
        if self.is_constant(pattern) {
            return;
        }
        let variable = Variable {
            name: &pattern.ident,
            is_mutable: pattern.mutability.is_some() && pattern.by_ref.is_none(),
            is_late: self.binding.is_late,
            is_in_closure: self.is_in_closure,
        };
        let twin = self.scopes.find(variable.name).filter(|id| self.binding.shared.contains(&id.0));
        let id = twin.unwrap_or_else(|| self.scopes.declare(variable));
        self.found.binders.insert(Key::of_pattern(pattern), id);
        visit::visit_pat_ident(self, pattern);
    }
}
