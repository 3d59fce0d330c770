//! The variables in scope, and what the borrow checker allows with them.

use super::types::{Ty, USIZE};
use super::{Context, Generator};

/// Few, so that they shadow each other, and some of them awkward in C.
const NAMES: &str = "a b c x y int float max größe r#struct threadIdx result";

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Access {
    None,
    Read,
    Write,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    /// How it is named as a place: `(*name)` if it is a reference.
    pub place: String,
    pub ty: Ty,
    pub access: Access,
}

impl Variable {
    pub fn new(name: &str, ty: Ty, access: Access) -> Self {
        Self { name: name.into(), place: name.into(), ty, access }
    }

    pub fn behind_reference(name: &str, ty: Ty, access: Access) -> Self {
        Self { place: format!("(*{name})"), ..Self::new(name, ty, access) }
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

pub struct Place {
    pub text: String,
    pub ty: Ty,
    /// The position of the variable that it is a part of.
    pub root: usize,
}

impl Generator {
    /// A name that none of the variables from `since` on has.
    pub(super) fn name(&mut self, since: usize) -> String {
        let name = self.random.word_of(NAMES);
        if self.variables[since..].iter().any(|variable| variable.name == name) { self.fresh("v") } else { name.into() }
    }

    /// The positions of the variables that are not shadowed and allow `access`.
    pub(super) fn usable(&self, access: Access) -> Vec<usize> {
        let is_usable = |&position: &usize| {
            let variable = &self.variables[position];
            variable.access >= access && self.variables[position + 1..].iter().all(|later| later.name != variable.name)
        };
        (0..self.variables.len()).filter(is_usable).collect()
    }

    /// Runs `write`, and then forgets the variables that it declared.
    pub(super) fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.variables.len();
        let result = write(self);
        self.variables.truncate(count);
        result
    }

    /// Runs `write` while a borrow leaves at most `access` to a variable.
    pub(super) fn borrowing<T>(&mut self, root: usize, access: Access, write: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.variables[root].access;
        self.variables[root].access = if access < before { access } else { before };
        let result = write(self);
        self.variables[root].access = before;
        result
    }

    pub(super) fn within<T>(&mut self, target: Target, write: impl FnOnce(&mut Self) -> T) -> T {
        self.targets.push(target);
        let result = write(self);
        self.targets.pop();
        result
    }

    /// A variable or a part of one, whose type is `wanted`.
    pub(super) fn place(&mut self, access: Access, depth: usize, wanted: &dyn Fn(&Ty) -> bool) -> Option<Place> {
        fn holds(ty: &Ty, wanted: &dyn Fn(&Ty) -> bool) -> bool {
            wanted(ty)
                || ty.element().is_some_and(|ty| holds(ty, wanted))
                || ty.fields().iter().any(|(_, ty)| holds(ty, wanted))
        }
        let mut roots = self.usable(access);
        roots.retain(|&root| holds(&self.variables[root].ty, wanted));
        // The later of two tries, since the parameters would otherwise crowd out what the program computed.
        let root = (!roots.is_empty()).then(|| self.random.pick(&roots).max(self.random.pick(&roots)))?;
        let Variable { place: mut text, mut ty, .. } = self.variables[root].clone();
        loop {
            let mut parts = ty.fields();
            parts.extend(ty.element().map(|element| (String::new(), element.clone())));
            parts.retain(|(_, part)| holds(part, wanted));
            if wanted(&ty) && (parts.is_empty() || self.random.one_in(2)) {
                return Some(Place { text, ty, root });
            }
            let (field, part) = self.random.pick(&parts);
            text = match &ty {
                Ty::Array(_, len) => format!("{text}[{}]", self.index(&format!("{len}"), depth)),
                Ty::Slice(_) => {
                    let index = self.borrowing(root, Access::Read, |this| this.index(&format!("{text}.len()"), depth));
                    format!("{text}[{index}]")
                }
                _ => format!("{text}.{field}"),
            };
            ty = part;
        }
    }

    /// An index that is seldom out of bounds.
    pub(super) fn index(&mut self, len: &str, depth: usize) -> String {
        match self.random.below(12) {
            0..=3 => "0".into(),
            4 | 5 => format!("{len} - 1"),
            6 => format!("{} & 3", self.expr(&USIZE, Context::Open, depth.saturating_sub(1))),
            _ => format!("{} % {len}", self.expr(&USIZE, Context::Open, depth.saturating_sub(1))),
        }
    }
}
