//! Method calls that rustc accepts, but that would mean something else on the GPU.

use crate::compile::input::{Callee, RustType};
use crate::compile::ir::Type;
use crate::compile::lower::calls::described;
use crate::compile::lower::value::{RecordKind, Value};
use crate::compile::lower::{Flow, Lowering};
use warpsmith_syntax::Method;
use warpsmith_syntax::methods::{Properties, Property, may_be_of_numbers};

impl Lowering {
    /// Refuses a method that rustc found through `Deref`, and that so belongs to another type than the receiver's.
    pub(super) fn check_is_own_method(&mut self, callee: &Callee, receiver: &Value) -> Flow<()> {
        let Callee::Device(describe) = callee else { return Ok(()) };
        let (name, path) = match self.memory.peel(receiver.clone())?.kind() {
            Some(RecordKind::Named(layout)) => (layout.name, layout.definition.map(|it| it.path)),
            Some(RecordKind::Device(ty)) if !ty.is_result() => (ty.name, Some(ty.path)),
            _ => return Ok(()),
        };
        let owner = described(*describe).owner;
        if path.is_some_and(|path| path != owner) {
            return self
                .refuse(format!("this is a method of `{owner}`, not of `{name}`: on the GPU `Deref` is not followed"));
        }
        Ok(())
    }

    /// Refuses a built-in's name that a user's trait also gives to a type parameter. The receiver's type in the source
    /// is not known here, so any call by that name could mean the trait's method.
    pub(super) fn check_is_not_from_a_bound(&self, name: &str) -> Flow<()> {
        let Some((_, path)) = self.frame.description.from_bounds.iter().find(|found| found.0 == name) else {
            return Ok(());
        };
        self.refuse(format!(
            "here `{name}` may mean `{path}`, which is not #[device] code: put #[device] on the trait and on its \
             `impl`s, or give the trait's method another name"
        ))
    }

    /// Refuses a built-in's name on an array, a view or an `Option` that a type parameter stands for, if a bound of the user's
    /// may have given the method. The macros do not ask rustc for the path of a method that may be generic.
    pub(super) fn check_is_not_of_an_open_type(&self, method: &Method, receiver: &Value) -> Flow<()> {
        let open_types = &self.frame.description.trait_methods.open_types;
        let is_open =
            |ty: Type| ty.as_scalar().is_none() && open_types.iter().any(|it| it.stored().as_ref() == Some(&ty));
        let name = &method.name;
        let is_open_view = receiver.device_type().filter(|_| receiver.is_nd_view()).is_some_and(|view| {
            open_types.iter().any(|it| matches!(it, RustType::Device(open) if open.path == view.path))
        });
        let is_open = is_open_view || receiver.stored_type().is_some_and(is_open);
        if method.arguments.is_empty() || may_be_of_numbers(name) || !is_open {
            return Ok(());
        }
        self.refuse(format!(
            "a type parameter stands for this type, so here `{name}` may mean a method of its bound that is not \
             #[device] code: put #[device] on the trait, or call the built-in in a function without that bound"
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
