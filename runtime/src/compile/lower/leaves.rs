//! Walks over the parts and the leaves of a value.

use super::builder::Guard;
use super::value::{Array, Leaf, RecordKind, Reference, Role, Value, View};
use crate::compile::ir::{Expr, extent_names};
use std::convert::Infallible;

/// Replaces a leaf, given a name for it and its role.
type LeafMap<'a, E> = dyn FnMut(&str, Role, &Leaf) -> Result<Leaf, E> + 'a;
type PartMap<'a, E> = dyn FnMut(&str, &Value) -> Result<Value, E> + 'a;

impl Value {
    /// Rebuilds the records in this value, with each part that is no record replaced by `map`. Each part gets a name
    /// that starts with `name`.
    pub fn map_parts<E>(&self, name: &str, map: &mut PartMap<E>) -> Result<Self, E> {
        let Self::Record(kind, parts) = self else { return map(name, self) };
        let part = |(position, part): (usize, &Self)| part.map_parts(&kind.part_name(name, position), map);
        Ok(Self::Record(kind.clone(), parts.iter().enumerate().map(part).collect::<Result<_, _>>()?))
    }

    /// Rebuilds this value, with each leaf replaced by `map`. Each leaf gets a name that starts with `name`.
    ///
    /// A reference or an array in a variable that is borrowed by `&mut` may be assigned through that borrow. Its leaves
    /// must stay those of the variable, so they are not passed to `map`.
    pub fn map<E>(&self, name: &str, map: &mut LeafMap<E>) -> Result<Self, E> {
        self.map_behind(None, name, map)
    }

    /// `mutable` says whether the innermost reference around this value is a `&mut`, and is `None` outside all
    /// references.
    fn map_behind<E>(&self, mutable: Option<bool>, name: &str, map: &mut LeafMap<E>) -> Result<Self, E> {
        self.map_parts(name, &mut |name, part| {
            Ok(match part {
                _ if mutable == Some(true) && part.home().is_some_and(|home| home.is_assigned()) => part.clone(),
                Self::Leaf(leaf) => {
                    let role = match mutable {
                        None => Role::Data,
                        Some(false) if !leaf.is_array() => Role::Borrowed,
                        Some(_) => Role::Referent,
                    };
                    Self::Leaf(map(name, role, leaf)?)
                }
                Self::Ref(reference) => {
                    let to = Box::new(reference.to.map_behind(Some(reference.mutable), name, map)?);
                    Self::Ref(Reference { to, ..*reference })
                }
                Self::View(view) => Self::View(view.map(name, map)?),
                Self::Array(Array { view, owner, home }) => {
                    let view = view.map(name, map)?;
                    let owner = match mutable {
                        None => map(&format!("{name}_owned"), Role::Owner, &owner.clone().into())?.expr,
                        Some(_) => owner.clone(),
                    };
                    Self::Array(Array { view, owner, home: *home })
                }
                Self::Record(..) | Self::Iter(_) | Self::Closure(_) | Self::Function(_) => part.clone(),
            })
        })
    }

    pub fn leaves(&self) -> Vec<(Role, Leaf)> {
        let mut leaves = Vec::new();
        let Ok(_) = self.map::<Infallible>("", &mut |_, role, leaf| {
            leaves.push((role, leaf.clone()));
            Ok(leaf.clone())
        });
        leaves
    }

    /// Guards the referents in this payload of an `Option` with `is_some`, for code that reads the payload whatever the
    /// flag is. The pointers in a `None` may be null.
    pub fn guarded_by(&self, is_some: &Expr) -> Self {
        let Ok(value) = self.map::<Infallible>("", &mut |_, role, leaf| {
            let guard = (role == Role::Referent).then(|| Guard { holds: is_some.clone(), check: None });
            Ok(Leaf { expr: leaf.expr.clone(), guards: leaf.guards.iter().cloned().chain(guard).collect() })
        });
        value
    }

    /// This value without the [`Home`](super::memory::Home) of any reference or array, and with each borrowed array
    /// reduced to its view. That is all that is known of one that is chosen while the kernel runs.
    pub fn detached(&self) -> Self {
        self.detached_behind(false)
    }

    fn detached_behind(&self, is_borrowed: bool) -> Self {
        let Ok(value) = self.map_parts::<Infallible>("", &mut |_, part| {
            Ok(match part {
                Self::Ref(reference) => {
                    Self::Ref(Reference { to: Box::new(reference.to.detached_behind(true)), home: None, ..*reference })
                }
                Self::Array(array) if is_borrowed => Self::View(array.view.clone()),
                _ => part.clone().with_home(None),
            })
        });
        value
    }

    /// Fills in each `Option` payload that this value lacks and `other` has, with what `make` gives for the payload of
    /// `other`.
    pub fn completed<E>(&self, other: &Self, name: &str, make: &mut PartMap<E>) -> Result<Self, E> {
        Ok(match (self, other) {
            (Self::Record(RecordKind::Option, parts), Self::Record(_, others)) if parts.len() < others.len() => {
                Self::Record(RecordKind::Option, vec![parts[0].clone(), make(name, &others[1])?])
            }
            (Self::Record(kind, parts), Self::Record(_, others)) => {
                let part = |(position, part): (usize, &Self)| match others.get(position) {
                    Some(other) => part.completed(other, &kind.part_name(name, position), make),
                    None => Ok(part.clone()),
                };
                Self::Record(kind.clone(), parts.iter().enumerate().map(part).collect::<Result<_, _>>()?)
            }
            (Self::Ref(reference), Self::Ref(other)) => {
                Self::Ref(Reference { to: Box::new(reference.to.completed(&other.to, name, make)?), ..*reference })
            }
            _ => self.clone(),
        })
    }
}

impl View {
    fn map<E>(&self, name: &str, map: &mut LeafMap<E>) -> Result<Self, E> {
        let mut word = |name: &str, role, expr: &Expr| Ok(map(name, role, &expr.clone().into())?.expr);
        let start = word(name, Role::Start, &self.start)?;
        let extent = |(extent, name): (&Expr, String)| word(&name, Role::Extent, extent);
        let names = extent_names(name, self.shape.len());
        Ok(Self { start, shape: self.shape.iter().zip(names).map(extent).collect::<Result<_, _>>()? })
    }
}
