//! A closure as a value: the variables that it captured, and what a move or a copy does to them.

use super::MemoryModel;
use super::freedoms::Holder;
use crate::compile::input::{Description, RustType};
use crate::compile::lower::Flow;
use crate::compile::lower::builder::Fresh;
use crate::compile::lower::frame::{Callers, Specialization};
use crate::compile::lower::needs::is_copy;
use crate::compile::lower::value::{Role, Value};
use warpsmith_syntax::{Expr, LocalId, Pattern};

/// The positions that lead from a variable to one of its parts.
pub type PartPath = Vec<usize>;

#[derive(Clone)]
pub struct Closure {
    pub description: &'static Description,
    pub specialization: Specialization,
    pub callers: Callers,
    pub captures: Vec<Capture>,
    pub parameters: &'static [Pattern],
    /// The types to which a call coerces its arguments, as far as an `Fn` bound gives them.
    pub inputs: Vec<Option<&'static RustType>>,
    pub result: Option<&'static RustType>,
    pub body: &'static Expr,
}

#[derive(Clone)]
pub struct Capture {
    pub local: LocalId,
    pub value: Value,
    /// The parts of `value` that the closure owns. No such part lies inside another.
    pub owned: Vec<(PartPath, Holder)>,
}

impl Closure {
    /// The values that move with the closure.
    pub fn owned(&self) -> Vec<&Value> {
        self.captures.iter().flat_map(Capture::owned).collect()
    }

    pub fn is_copy(&self) -> bool {
        self.owned().into_iter().all(is_copy)
    }

    /// A copy of the closure, in which `map` has replaced each owned value.
    pub fn map_owned(&self, map: &mut dyn FnMut(&Value) -> Flow) -> Flow {
        let mut closure = self.clone();
        closure.captures.iter_mut().try_for_each(|capture| capture.replace_owned(map))?;
        Ok(Value::Closure(closure.into()))
    }
}

impl Capture {
    pub fn owned(&self) -> impl Iterator<Item = &Value> {
        self.owned.iter().map(|(path, _)| part_of(&self.value, path))
    }

    pub fn replace_owned(&mut self, map: &mut dyn FnMut(&Value) -> Flow) -> Flow<()> {
        for (path, _) in &self.owned {
            let part = part_at(&mut self.value, path);
            *part = map(part)?;
        }
        Ok(())
    }
}

impl MemoryModel {
    /// A copy of `closure` with variables of its own, so that calling the copy does not change what the original owns.
    pub fn copy_of_closure(&mut self, closure: &Closure) -> Flow {
        self.builder.spend(closure.captures.len())?;
        let captures =
            closure.captures.iter().map(|capture| self.with_own_parts(capture.clone())).collect::<Flow<_>>()?;
        Ok(Value::Closure(Closure { captures, ..closure.clone() }.into()))
    }

    /// Gives the parts that a closure owns variables of their own: when it is made, and whenever it is copied or moved.
    pub fn with_own_parts(&mut self, mut capture: Capture) -> Flow<Capture> {
        for (path, holder) in &capture.owned {
            let part = part_at(&mut capture.value, path);
            let can_change = part.any(&|inner| inner.home().is_some())
                || part.leaves().iter().any(|(role, leaf)| *role == Role::Data && !self.builder.is_stable(&leaf.expr));
            let value = self.cloned(part.clone())?;
            *part = if can_change { self.keep_mutable(&value, "captured", Some(*holder), Fresh::NONE)? } else { value };
        }
        Ok(capture)
    }
}

pub fn part_of<'a>(value: &'a Value, path: &[usize]) -> &'a Value {
    path.iter().fold(value, |value, position| &value.parts()[*position])
}

pub fn part_at<'a>(value: &'a mut Value, path: &[usize]) -> &'a mut Value {
    match (value, path) {
        (Value::Record(_, parts), [position, rest @ ..]) => part_at(&mut parts[*position], rest),
        (value, _) => value,
    }
}
