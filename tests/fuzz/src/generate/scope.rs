//! The variables in scope, and what the borrow checker allows with them.

use super::Generator;
use super::types::{Owned, Ty};
use std::mem;

/// The names of variables. They are few, so that they shadow each other, and some are awkward in C.
const NAMES: &str = "a b c x y int float max größe r#struct threadIdx result";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    None,
    Read,
    Write,
}

/// A variable's role in a [loan](super::lending). The number identifies the loan.
#[derive(Clone, Copy, PartialEq)]
pub enum Loan {
    /// References may point into the variable.
    Source(usize),
    /// The variable is the `&mut` that points into one source after another.
    Pointer(usize),
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    /// How the variable is written as a place: `(*name)` if it is a reference.
    pub place: String,
    pub ty: Ty,
    pub access: Access,
    /// Whether this is a whole variable of the function or closure that is being written. Only such a variable can be
    /// moved.
    pub is_own: bool,
    /// Whether the variable must not be moved: it is borrowed, or the code may run again or before code that was
    /// written earlier.
    pub is_pinned: bool,
    pub is_moved: bool,
    /// Whether [joint](super::threads) code made the variable, so that it is the same in all threads.
    pub is_joint: bool,
    pub loan: Option<Loan>,
}

impl Variable {
    pub fn new(name: &str, ty: Ty, access: Access) -> Self {
        let (name, place, is_own) = (name.into(), name.into(), !matches!(ty, Ty::Slice(_)));
        Self { name, place, ty, access, is_own, is_pinned: false, is_moved: false, is_joint: false, loan: None }
    }

    pub fn behind_reference(name: &str, ty: Ty, access: Access) -> Self {
        Self { place: format!("(*{name})"), is_own: false, ..Self::new(name, ty, access) }
    }

    /// The target of a `&mut` that is chosen while the kernel runs. Device code cannot assign a whole local or shared
    /// array, or a reference, through such a `&mut`.
    pub fn behind_choice(name: &str, ty: Ty) -> Self {
        match ty {
            Ty::Owned(array) => {
                Self::behind_reference(name, Ty::Owned(Owned { is_fixed: true, ..array }), Access::Write)
            }
            _ if ty.is_plain() || matches!(ty, Ty::Slice(_)) => Self::behind_reference(name, ty, Access::Write),
            _ => Self::behind_reference(name, ty, Access::Read),
        }
    }

    pub fn can_move(&self) -> bool {
        self.is_own && !self.is_pinned
    }

    /// Lowers the variable's access to at most `access`, and forbids moving it.
    pub fn borrow(&mut self, access: Access) {
        (self.access, self.is_pinned) = (self.access.min(access), true);
    }
}

#[derive(Clone)]
pub enum Target {
    Loop {
        label: String,
        value: Option<Ty>,
    },
    Block {
        label: String,
        value: Ty,
    },
    /// A `while`'s condition, which only a labelled jump may leave.
    Condition,
}

#[derive(Clone)]
pub struct Exit {
    pub keyword: String,
    pub value: Option<Ty>,
}

impl Exit {
    pub fn with_hash() -> Self {
        Self { keyword: "return hash".into(), value: None }
    }

    pub fn returning(ty: &Ty) -> Self {
        Self { keyword: "return".into(), value: Some(ty.clone()) }
    }

    pub fn allows_question_mark(&self) -> bool {
        self.keyword == "return" && matches!(self.value, Some(Ty::Option(_)))
    }
}

impl Generator {
    /// A name that none of the variables from `since` on has.
    pub(super) fn name(&mut self, since: usize) -> String {
        let name = self.random.word_of(NAMES);
        if self.variables[since..].iter().any(|variable| variable.name == name) { self.fresh("v") } else { name.into() }
    }

    pub(super) fn declare(&mut self, variable: Variable) {
        self.variables.push(Variable { is_joint: self.is_joint, ..variable });
    }

    /// The positions of the variables that are not shadowed and are `wanted`.
    pub(super) fn in_sight(&self, wanted: impl Fn(&Variable) -> bool) -> Vec<usize> {
        let is_in_sight = |&position: &usize| {
            let variable = &self.variables[position];
            wanted(variable) && self.variables[position + 1..].iter().all(|later| later.name != variable.name)
        };
        (0..self.variables.len()).filter(is_in_sight).collect()
    }

    /// The positions of the variables that allow `access`.
    pub(super) fn usable(&self, access: Access) -> Vec<usize> {
        self.in_sight(|variable| variable.access >= access && !variable.is_moved)
    }

    /// One of the variables that allow `access` and are `wanted`.
    pub(super) fn some_variable(&mut self, access: Access, wanted: impl Fn(&Variable) -> bool) -> Option<usize> {
        let roots = self.in_sight(|variable| variable.access >= access && !variable.is_moved && wanted(variable));
        // Takes the later of two random picks, to favour the variables that the program computed over its parameters.
        self.random.any_of(&roots).max(self.random.any_of(&roots))
    }

    /// Runs `write` in a scope of its own. A variable that was moved before stays moved, even if `write` assigns it.
    pub(super) fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let moved = self.moved();
        let result = write(self);
        self.variables.truncate(moved.len());
        self.note_moved(&moved);
        result
    }

    fn moved(&self) -> Vec<bool> {
        self.variables.iter().map(|variable| variable.is_moved).collect()
    }

    fn note_moved(&mut self, moved: &[bool]) {
        self.variables.iter_mut().zip(moved).for_each(|(variable, is_moved)| variable.is_moved |= is_moved);
    }

    /// Writes `count` branches of which one runs, so that each may move the same variables.
    pub(super) fn branches(&mut self, count: usize, mut write: impl FnMut(&mut Self, usize) -> String) -> Vec<String> {
        let (before, mut after_each) = (self.moved(), Vec::new());
        let mut branch = |number| {
            self.variables.iter_mut().zip(&before).for_each(|(variable, is_moved)| variable.is_moved = *is_moved);
            let text = self.scoped(|this| write(this, number));
            after_each.push(self.moved());
            text
        };
        let texts = (0..count).map(&mut branch).collect();
        after_each.iter().for_each(|moved| self.note_moved(moved));
        texts
    }

    /// Runs `write` after `change` has adjusted each variable, given with its position. Then restores the variables,
    /// except that moves are kept.
    pub(super) fn with_rules<T>(
        &mut self,
        mut change: impl FnMut(usize, &mut Variable),
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let before = self.variables.clone();
        self.variables.iter_mut().enumerate().for_each(|(position, variable)| change(position, variable));
        let result = write(self);
        for (variable, old) in self.variables.iter_mut().zip(before) {
            *variable = Variable { is_moved: variable.is_moved, ..old };
        }
        result
    }

    /// Runs `write` while the variable `root` is borrowed, so that it allows at most `access` and cannot be moved.
    pub(super) fn borrowing<T>(&mut self, root: usize, access: Access, write: impl FnOnce(&mut Self) -> T) -> T {
        let borrow = |position, variable: &mut Variable| {
            if position == root {
                variable.borrow(access);
            }
        };
        self.with_rules(borrow, write)
    }

    /// Runs `write` while no variable may change.
    pub(super) fn without_writes<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.with_rules(|_, variable| variable.borrow(Access::Read), write)
    }

    /// Runs `write` while no variable may be moved.
    pub(super) fn pinned<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.with_rules(|_, variable| variable.is_pinned = true, write)
    }

    /// Runs `write` without any of the variables in scope.
    pub(super) fn sealed<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.among(Vec::new(), write).0
    }

    /// Runs `write` with only these variables, and gives them back.
    pub(super) fn among<T>(
        &mut self,
        variables: Vec<Variable>,
        write: impl FnOnce(&mut Self) -> T,
    ) -> (T, Vec<Variable>) {
        let (outside, in_run) = (mem::replace(&mut self.variables, variables), mem::take(&mut self.in_run));
        let result = write(self);
        self.in_run = in_run;
        (result, mem::replace(&mut self.variables, outside))
    }

    pub(super) fn within<T>(&mut self, target: Target, write: impl FnOnce(&mut Self) -> T) -> T {
        self.targets.push(target);
        let result = write(self);
        self.targets.pop();
        result
    }

    /// Runs `write` with the enclosing loops and blocks hidden, so that `exit` is the only jump out of its code.
    pub(super) fn leaving_by<T>(&mut self, exit: Exit, write: impl FnOnce(&mut Self) -> T) -> T {
        let outside = (mem::take(&mut self.targets), mem::replace(&mut self.exit, exit));
        let result = write(self);
        (self.targets, self.exit) = outside;
        result
    }
}
