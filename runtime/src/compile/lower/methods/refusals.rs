//! Method calls that rustc accepts, but that would mean something else on the GPU.

use crate::compile::input::Callee;
use crate::compile::lower::calls::described;
use crate::compile::lower::value::{RecordKind, Value};
use crate::compile::lower::{Flow, Lowering};
use warpsmith_syntax::Method;
use warpsmith_syntax::methods::{Properties, Property};

impl Lowering {
    /// Refuses a method that rustc found through `Deref`, and that so belongs to another type than the receiver's.
    pub(super) fn check_is_own_method(&mut self, callee: &Callee, receiver: &Value) -> Flow<()> {
        let (Callee::Device(describe), Value::Record(RecordKind::Named(layout), _)) =
            (callee, self.memory.peel(receiver.clone())?)
        else {
            return Ok(());
        };
        let owner = described(*describe).owner;
        match layout.definition {
            Some(definition) if definition.path != owner => self.refuse(format!(
                "this is a method of `{owner}`, not of `{}`: on the GPU `Deref` is not followed",
                layout.name
            )),
            _ => Ok(()),
        }
    }

    /// Refuses a built-in's name that a user's trait also gives to a type parameter. The receiver's type in the source
    /// is not known here, so any call by that name could mean the trait's method.
    pub(super) fn check_is_not_from_a_bound(&self, name: &str) -> Flow<()> {
        let Some((_, path)) = self.frame.description.from_bounds.iter().find(|found| found.0 == name) else {
            return Ok(());
        };
        self.refuse(format!(
            "here `{name}` may mean `{path}`, but device code cannot call the methods of your own traits: \
             write a generic #[device] function, or give the trait's method another name"
        ))
    }

    /// Refuses a method that would leave an iterator partly used, since a lowered iterator does not remember its
    /// position.
    pub(super) fn check_iterator_is_used_up(&mut self, method: &Method, receiver: &Value) -> Flow<()> {
        let (properties, is_place) = (Properties::of(&method.name), method.receiver.is_place());
        let is_borrowed = matches!(receiver, Value::Ref(_)) && !properties.has(Property::Looks);
        let goes_on = is_borrowed || (is_place && properties.has(Property::StopsEarly));
        if goes_on && self.memory.peel(receiver.clone())?.is_iterator() {
            self.memory.builder.at = method.at;
            return self.refuse(format!(
                "on the GPU an iterator cannot go on after `{}`: call it on a `.clone()`, or on the whole chain",
                method.name
            ));
        }
        Ok(())
    }
}
