//! Closures. Each call lowers the body again, among the variables that the closure captured.

use super::captures::Capture;
use super::needs::is_copy;
use super::value::Value;
use super::{Flow, Frame, Instance, Local, Lowering};
use crate::compile::input::{Description, Ty};
use warpsmith_syntax::{Expr, HoleId, Pattern};

#[derive(Clone)]
pub struct Closure {
    description: &'static Description,
    instance: Instance,
    captures: Vec<Capture>,
    parameters: &'static [Pattern],
    result: Option<&'static Ty>,
    body: &'static Expr,
}

impl Closure {
    /// The values that move with it.
    pub fn owned(&self) -> Vec<&Value> {
        self.captures.iter().flat_map(Capture::owned).collect()
    }

    pub fn is_copy(&self) -> bool {
        self.owned().into_iter().all(is_copy)
    }

    /// The same closure, which owns what `map` makes of those values.
    pub fn map_owned(&self, map: &mut dyn FnMut(&Value) -> Flow) -> Flow {
        let mut closure = self.clone();
        closure.captures.iter_mut().try_for_each(|capture| capture.replace_owned(map))?;
        Ok(Value::Closure(closure.into()))
    }
}

impl Lowering {
    pub(super) fn closure(
        &mut self,
        is_move: bool,
        parameters: &'static [Pattern],
        result: Option<HoleId>,
        body: &'static Expr,
    ) -> Flow {
        let result = self.declared_type(result);
        let (description, instance) = (self.frame.description, self.frame.instance.clone());
        let captures = self.captures(body, is_move)?;
        Ok(Value::Closure(Closure { description, instance, captures, parameters, result, body }.into()))
    }

    /// The same closure, whose calls no longer change what the original owns.
    pub(super) fn copy_of_closure(&mut self, closure: &Closure) -> Flow {
        self.spend(closure.captures.len())?;
        let captures =
            closure.captures.iter().map(|capture| self.with_own_parts(capture.clone())).collect::<Flow<_>>()?;
        Ok(Value::Closure(Closure { captures, instance: closure.instance.clone(), ..*closure }.into()))
    }

    pub(super) fn invoke(&mut self, callee: &Value, arguments: Vec<Value>) -> Flow {
        match self.peel(callee.clone())? {
            Value::Closure(closure) => self.consuming(&arguments, |this| this.call_closure(&closure, &arguments)),
            Value::Function(at, name, owner) => {
                self.at = at;
                self.consuming(&arguments, |this| this.core_function(name, owner, arguments.clone()))
            }
            _ => self.refuse(
                "on the GPU only a closure of this function, or a #[device] function by its name, can be called",
            ),
        }
    }

    fn call_closure(&mut self, closure: &Closure, arguments: &[Value]) -> Flow {
        let mut frame = Frame::new(closure.description, closure.instance.clone(), None);
        frame
            .locals
            .extend(closure.captures.iter().map(|capture| (capture.local, Local::Bound(capture.value.clone()))));
        let (caller, at) = (std::mem::replace(&mut self.frame, frame), self.at);
        let result = self.labelled(|this, exit| {
            this.frame.exit = Some(exit);
            this.declare_type_of(exit.join, closure.result);
            for (pattern, argument) in closure.parameters.iter().zip(arguments) {
                let argument = this.for_parameter(pattern, argument)?;
                this.bind(pattern, &argument)?;
            }
            let value = this.value(closure.body)?;
            this.coerced_to(closure.result, &value)
        });
        (self.frame, self.at) = (caller, at);
        result
    }
}
