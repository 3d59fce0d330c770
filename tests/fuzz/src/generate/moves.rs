//! Moves values that cannot be copied between variables, tuples and `Option`s.
//!
//! A variable that may have been moved is of no use until it is assigned. Inside a loop, a variable from outside can be
//! moved only within a [refill](Generator::refill).

use super::Context::{Fixes, Open};
use super::Generator;
use super::matching::Subject;
use super::patterns::Mode;
use super::scope::{Access, Variable};
use super::types::{Ty, U8};

impl Generator {
    /// A statement that makes, moves or assigns arrays.
    pub(super) fn owner_statement(&mut self, depth: usize) -> Option<String> {
        match self.random.below(18) {
            0..=2 => self.assignment(&Ty::has_array, depth),
            3..=5 => self.refill(depth),
            6 => self.revive(depth),
            7 | 8 => self.swap(depth),
            9 => self.rewrap(depth),
            10 | 11 => self.call_statement(depth),
            12 => {
                let array = self.owned_type();
                let ty = self.type_around(array);
                let value = self.expr(&ty, Open, depth);
                Some(self.random.pick(&[format!("{value};"), format!("let _ = {value};"), format!("_ = {value};")]))
            }
            _ => Some(self.rounds(depth)),
        }
    }

    /// A short loop that gives arrays to variables from outside it.
    fn rounds(&mut self, depth: usize) -> String {
        self.short_loop(|this| {
            let (since, array) = (this.variables.len(), this.owned_type());
            let mut text = match this.random.one_in(2) {
                true => this.declaration_of(&array, 1),
                false => String::new(),
            };
            if this.random.one_in(2) {
                text += &this.statement(depth);
            }
            text += &this.observe_since(since);
            let hand_on = |this: &mut Self| {
                let refill = if this.random.one_in(2) { this.refill(depth) } else { None };
                refill.or_else(|| this.assignment(&Ty::has_array, depth)).unwrap_or_default()
            };
            match this.random.one_in(4) {
                true => format!("{text} if {} {{ {} }}", this.expr(&Ty::Bool, Open, 1), this.scoped(hand_on)),
                false => text + &hand_on(this),
            }
        })
    }

    /// Picks a variable, or a field of a tuple, of the type `ty` to move out of, and marks the whole variable as moved.
    pub(super) fn moved_out(&mut self, ty: &Ty) -> Option<String> {
        let field = |whole: &Ty| whole.fields().into_iter().rfind(|(_, part)| part == ty).map(|(name, _)| name);
        let root = self.some_variable(Access::Read, |it| it.can_move() && (it.ty == *ty || field(&it.ty).is_some()))?;
        let variable = &mut self.variables[root];
        variable.is_moved = true;
        Some(field(&variable.ty).map_or(variable.name.clone(), |field| format!("{}.{field}", variable.name)))
    }

    /// Statements that may move a few variables, even inside a loop, and then assign them again. No `break` or
    /// `continue` comes in between, so the next round finds them all initialised.
    fn refill(&mut self, depth: usize) -> Option<String> {
        let can_refill =
            |variable: &Variable| variable.is_own && variable.ty.has_array() && variable.ty.is_assignable();
        let mut roots: Vec<usize> = (0..3).filter_map(|_| self.some_variable(Access::Write, can_refill)).collect();
        roots.sort();
        roots.dedup();
        let variables: Vec<Variable> = roots.iter().map(|&root| self.variables[root].clone()).collect();
        let first = variables.first()?;
        let unpin = |position, variable: &mut Variable| variable.is_pinned &= !roots.contains(&position);
        let text = self.leaving_by(self.exit.clone(), |this| {
            this.with_rules(unpin, |this| {
                if let (Some(second), true) = (variables.get(1), this.random.one_in(2)) {
                    let values = [first, second].map(|variable| this.expr(&variable.ty, Fixes, depth));
                    let text = format!("({}, {}) = ({}, {}); ", first.name, second.name, values[0], values[1]);
                    roots[..2].iter().for_each(|&root| this.variables[root].is_moved = false);
                    return text + &this.assign_moved(&roots, depth);
                }
                let text = match this.random.one_in(3) {
                    true => this.body(depth),
                    false => this.assign_whole(roots[0], depth),
                };
                text + &this.assign_moved(&roots, depth)
            })
        });
        Some(text)
    }

    /// Assigns each of `roots` that is moved. An assigned value may move another of `roots`, but none that was assigned
    /// already.
    fn assign_moved(&mut self, roots: &[usize], depth: usize) -> String {
        let Some(&root) = roots.iter().find(|&&root| self.variables[root].is_moved) else { return String::new() };
        let text = self.assign_whole(root, depth);
        text + &self.borrowing(root, Access::Write, |this| this.assign_moved(roots, depth))
    }

    /// `variable = value`, where the value may move out of that same variable.
    fn assign_whole(&mut self, root: usize, depth: usize) -> String {
        let Variable { name, ty, .. } = self.variables[root].clone();
        let value = self.expr(&ty, Fixes, depth);
        self.variables[root].is_moved = false;
        format!("{name} = {value}; ")
    }

    /// Assigns a variable that has been moved.
    pub(super) fn revive(&mut self, depth: usize) -> Option<String> {
        let moved =
            self.in_sight(|it| it.is_moved && it.can_move() && it.access == Access::Write && it.ty.is_assignable());
        let root = self.random.any_of(&moved)?;
        Some(self.assign_whole(root, depth))
    }

    fn swap(&mut self, depth: usize) -> Option<String> {
        let first = self.place(Access::Write, depth, &|ty| ty.has_array() && ty.is_assignable())?;
        let second =
            self.borrowing(first.root, Access::None, |this| this.place(Access::Write, 0, &|ty| *ty == first.ty))?;
        Some(format!("core::mem::swap(&mut {}, &mut {});", first.text, second.text))
    }

    /// Moves a variable into a tuple or an `Option`, which a pattern takes apart.
    pub(super) fn rewrap(&mut self, depth: usize) -> Option<String> {
        let root = self.some_variable(Access::Read, |variable| variable.can_move() && !variable.ty.is_copy())?;
        self.variables[root].is_moved = true;
        let Variable { name: mut text, mut ty, .. } = self.variables[root].clone();
        for _ in 0..self.random.below(3) {
            (text, ty) = match self.random.below(3) {
                0 => (format!("Some({text})"), ty.optional()),
                1 => (format!("{}.then_some({text})", self.expr(&Ty::Bool, Open, depth)), ty.optional()),
                _ => (format!("({text}, {})", self.expr(&U8, Open, depth)), Ty::Tuple(vec![ty, U8])),
            };
        }
        if self.random.one_in(2) {
            return Some(format!("let {} = {text};", self.pattern(&ty, Mode::Value, false)));
        }
        Some(self.take_apart(&Subject { text, ty, mode: Mode::Value }, depth))
    }
}
