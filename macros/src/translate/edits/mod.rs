//! Collects the edits that the body needs, above all those that tell the simulator what the body does.

mod pattern_reads;
mod reads;
pub mod sections;

pub use pattern_reads::Subject;

use super::facts::Facts;
use crate::instrument::edit::{Edit, Edits};
use crate::instrument::watch::Watch;
use crate::key::Key;
use crate::names::Root;
use crate::parse::unfold::bare;
use proc_macro2::Ident;
use syn::Expr;

pub struct EditPlan<'a> {
    root: &'a Root,
    pub by_node: Edits,
}

impl<'a> EditPlan<'a> {
    pub fn new(root: &'a Root) -> Self {
        Self { root, by_node: Edits::new() }
    }

    pub fn add(&mut self, expr: &Expr, edit: Edit) {
        self.by_node.entry(Key::of(expr)).or_default().push(edit);
    }

    /// Moves `part` out to the variable `name`. An index leaves behind the code that learns the type of what it indexes,
    /// since that code may name other parts that have moved.
    pub fn hoist(&mut self, part: &Expr, name: Ident) {
        let edits = self.by_node.entry(Key::of(part)).or_default();
        let staying = usize::from(matches!(edits.last(), Some(Edit::Watch(Watch::AfterHookOfBase(_)))));
        edits.insert(edits.len() - staying, Edit::Hoist(name));
    }

    pub fn watch(&mut self, expr: &Expr, watch: Watch) {
        self.add(expr, Edit::Watch(watch));
    }

    /// Undoes `Edit::Duplicate` for a constant that is used as a place.
    pub fn take_back_duplicate(&mut self, expr: &Expr) {
        self.by_node.get_mut(&Key::of(expr)).map(|edits| edits.pop_if(|edit| matches!(edit, Edit::Duplicate)));
    }

    /// The probe that learns what `call` calls.
    pub fn callee_probe(&self, call: Key) -> Option<&Ident> {
        self.by_node
            .get(&call)?
            .iter()
            .find_map(|edit| if let Edit::Resolve(probe) = edit { Some(probe) } else { None })
    }

    /// The probe that learns the type of `literal`, if it is a literal that has one.
    pub fn literal_probe(&self, literal: &Expr) -> Option<&Ident> {
        let edits = self.by_node.get(&Key::of(literal))?;
        edits.iter().find_map(|edit| if let Edit::ProbeNumber(probe) = edit { Some(probe) } else { None })
    }

    /// Drops the `Watch::Items` wrappers from the iterator chain `value`, since they would change the type that its
    /// `let` declares.
    pub fn keep_written_type(&mut self, value: &Expr, facts: &Facts) {
        let mut link = bare(value);
        while let (Expr::MethodCall(call), true) = (link, facts.iterator) {
            if let Some(edits) = self.by_node.get_mut(&Key::of(link)) {
                edits.retain(|edit| !matches!(edit, Edit::Watch(Watch::Items)));
            }
            link = bare(&call.receiver);
        }
    }
}
