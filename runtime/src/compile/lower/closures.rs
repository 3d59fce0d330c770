//! Closures. Each call lowers the body again, among the variables that the closure captured.

use super::frame::{Callers, Local};
use super::memory::Closure;
use super::value::{Function, Reference, Value};
use super::{Flow, Frame, Lowering};
use warpsmith_syntax::{Expr, HoleId, Passing, Pattern};

impl Lowering {
    pub(super) fn closure(
        &mut self,
        is_move: bool,
        parameters: &'static [Pattern],
        result: Option<HoleId>,
        body: &'static Expr,
    ) -> Flow {
        let result = self.frame.declared_type(result);
        let (description, specialization) = (self.frame.description, self.frame.specialization.clone());
        let captures = self.captures(body, is_move)?;
        let (callers, inputs) = (self.callers.clone(), Vec::new());
        let closure = Closure { description, specialization, callers, captures, parameters, inputs, result, body };
        Ok(Value::Closure(closure.into()))
    }

    pub(super) fn invoke(&mut self, callee: &Value, arguments: Vec<Value>) -> Flow {
        match self.memory.peel(callee.clone())? {
            Value::Closure(closure) => self.with_callers(&closure.callers, |this| {
                this.consuming(&arguments, |this| this.call_closure(&closure, &arguments))
            }),
            Value::Function(function) => self.call_function(&function, arguments),
            _ => self.refuse("on the GPU only a closure or a #[device] function can be called"),
        }
    }

    fn call_function(&mut self, function: &Function, arguments: Vec<Value>) -> Flow {
        match *function {
            Function::BuiltIn { at, name, owner } => {
                self.memory.builder.at = at;
                self.consuming(&arguments, |this| this.core_function(name, owner, arguments.clone()))
            }
            Function::Marked { at, callee, ref callers } => {
                self.memory.builder.at = at;
                self.with_callers(callers, |this| this.call_with(callee, arguments))
            }
        }
    }

    fn with_callers(&mut self, callers: &Callers, lower: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = std::mem::replace(&mut self.callers, callers.clone());
        let result = lower(self);
        self.callers = outer;
        result
    }

    fn call_closure(&mut self, closure: &Closure, arguments: &[Value]) -> Flow {
        let mut frame = Frame::new(closure.description, closure.specialization.words.clone(), None);
        frame
            .locals
            .extend(closure.captures.iter().map(|capture| (capture.local, Local::Bound(capture.value.clone()))));
        let (caller, at) = (std::mem::replace(&mut self.frame, frame), self.memory.builder.at);
        let result = self.labelled(|this, exit| {
            this.frame.exit = Some(exit);
            this.memory.declare_type_of(exit.join, closure.result);
            for (position, (pattern, argument)) in closure.parameters.iter().zip(arguments).enumerate() {
                let argument = this.memory.coerced_to(closure.inputs.get(position).copied().flatten(), argument)?;
                let argument = this.for_parameter(pattern, &argument)?;
                this.bind(pattern, &argument)?;
            }
            let value = this.value(closure.body)?;
            this.memory.coerced_to(closure.result, &value)
        });
        (self.frame, self.memory.builder.at) = (caller, at);
        result
    }
}

impl Frame {
    /// Gives a closure that is passed as `argument` the types of the parameter's `Fn` bound.
    pub(super) fn with_signature(&self, argument: &Value, passing: &Passing) -> Value {
        let Passing::Closure { inputs, output } = passing else { return argument.clone() };
        match argument {
            Value::Ref(reference) => {
                Value::Ref(Reference { to: self.with_signature(&reference.to, passing).into(), ..*reference })
            }
            Value::Closure(closure) if closure.inputs.is_empty() => {
                let inputs = inputs.iter().map(|input| self.declared_type(*input)).collect();
                let result = closure.result.or(self.declared_type(*output));
                Value::Closure(Closure { inputs, result, ..Closure::clone(closure) }.into())
            }
            _ => argument.clone(),
        }
    }
}
