//! The variables, labels and items that are in scope.

use super::Variable;
use crate::names::{is_capitalized, spelling};
use proc_macro2::{Ident, Span};
use std::sync::LazyLock;
use syn::{Item, Stmt, UseTree};
use syntax::LocalId;

pub struct Target<'a> {
    pub label: Option<&'a Ident>,
    pub is_loop: bool,
}

/// What a spelling stands for in a block.
#[derive(Clone, Copy)]
enum Meaning {
    Variable(LocalId),
    /// An item hides the variables from outside its block.
    Item,
}

/// The spelling that stands for all names of a `use` with `*`.
const GLOB: &str = "*";

#[derive(Default)]
pub struct Scopes<'a> {
    /// Every variable so far, by number.
    variables: Vec<Variable<'a>>,
    visible: Vec<(String, Meaning)>,

    /// The loops and labelled blocks around this point, up to the nearest closure.
    pub targets: Vec<Target<'a>>,
}

impl<'a> Scopes<'a> {
    pub fn declare(&mut self, variable: Variable<'a>) -> LocalId {
        let id = LocalId(self.variables.len());
        self.visible.push((spelling(variable.name), Meaning::Variable(id)));
        self.variables.push(variable);
        id
    }

    pub fn into_variables(self) -> Vec<Variable<'a>> {
        self.variables
    }

    pub fn hide_behind_items(&mut self, block: &syn::Block) {
        let mut names = Vec::new();
        for statement in &block.stmts {
            match statement {
                Stmt::Item(Item::Const(item)) => names.push(spelling(&item.ident)),
                Stmt::Item(Item::Static(item)) => names.push(spelling(&item.ident)),
                Stmt::Item(Item::Fn(item)) => names.push(spelling(&item.sig.ident)),
                Stmt::Item(Item::Use(item)) => imported_names(&item.tree, &mut names),
                _ => {}
            }
        }
        self.visible.extend(names.into_iter().map(|name| (name, Meaning::Item)));
    }

    /// Whether a glob import is nearer to this point than the variable `name` is, and so may hide that variable.
    pub fn may_be_hidden(&self, name: &Ident) -> bool {
        let wanted = spelling(name);
        let nearest = self.visible.iter().rfind(|(known, _)| *known == wanted || known == GLOB);
        nearest.is_some_and(|(known, _)| known == GLOB) && self.find(name).is_some()
    }

    pub fn name_of(&self, id: LocalId) -> &'a Ident {
        self.variables[id.0].name
    }

    pub fn count(&self) -> usize {
        self.variables.len()
    }

    pub fn mark(&self) -> usize {
        self.visible.len()
    }

    pub fn leave(&mut self, mark: usize) {
        self.visible.truncate(mark);
    }

    /// The variables that `name` could mean, oldest first. There are several only where `macro_rules!` hygiene may keep
    /// names of one spelling apart, and then rustc has to choose.
    pub fn candidates(&self, name: &Ident) -> Vec<LocalId> {
        let spelling = spelling(name);
        let mut found: Vec<LocalId> = Vec::new();
        for &(_, meaning) in self.visible.iter().rev().filter(|(known, _)| *known == spelling) {
            let Meaning::Variable(id) = meaning else { break };
            if !found.iter().any(|&newer| same_hygiene(self.name_of(newer), self.name_of(id))) {
                found.insert(0, id);
            }
        }
        found
    }

    /// The variable that `name` most likely means.
    pub fn find(&self, name: &Ident) -> Option<LocalId> {
        let candidates = self.candidates(name);
        if let [only] = candidates[..] {
            return Some(only);
        }
        let exact = candidates.iter().rfind(|&&id| same_hygiene(self.name_of(id), name));
        exact.or(candidates.last()).copied()
    }

    /// How many loops and labelled blocks lie between a `break` or `continue` and its target.
    pub fn distance(&self, label: Option<&Ident>) -> Option<usize> {
        let find = |test: &dyn Fn(&Target) -> bool| self.targets.iter().rev().position(test);
        let Some(label) = label else { return find(&|target| target.is_loop) };
        find(&|target| target.label.is_some_and(|known| known == label && same_hygiene(known, label)))
            .or_else(|| find(&|target| target.label == Some(label)))
    }
}

/// Adds the names that a `use` gives to constants. A name in lower case is more likely a module's, which hides no
/// variable.
fn imported_names(tree: &UseTree, names: &mut Vec<String>) {
    match tree {
        UseTree::Path(path) => imported_names(&path.tree, names),
        UseTree::Group(group) => group.items.iter().for_each(|tree| imported_names(tree, names)),
        UseTree::Name(syn::UseName { ident: name }) | UseTree::Rename(syn::UseRename { rename: name, .. }) => {
            names.extend(is_capitalized(name).then(|| spelling(name)));
        }
        UseTree::Glob(_) => names.push(GLOB.into()),
    }
}

/// Whether two names surely come from the same macro expansion. Only a span's `Debug` text tells, so this answers "no"
/// if that text stops telling hygiene apart.
pub fn same_hygiene(a: &Ident, b: &Ident) -> bool {
    fn context(span: Span) -> String {
        format!("{:?}", span.located_at(Span::call_site()))
    }
    static TELLS: LazyLock<bool> = LazyLock::new(|| context(Span::call_site()) != context(Span::mixed_site()));
    *TELLS && context(a.span()) == context(b.span())
}
