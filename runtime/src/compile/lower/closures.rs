//! Closures. Each call lowers the body again, among the variables that the closure captured.

use super::frame::Local;
use super::memory::Closure;
use super::value::Value;
use super::{Flow, Frame, Lowering};
use warpsmith_syntax::{Expr, HoleId, Pattern};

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
        Ok(Value::Closure(Closure { description, specialization, captures, parameters, result, body }.into()))
    }

    pub(super) fn invoke(&mut self, callee: &Value, arguments: Vec<Value>) -> Flow {
        match self.memory.peel(callee.clone())? {
            Value::Closure(closure) => self.consuming(&arguments, |this| this.call_closure(&closure, &arguments)),
            Value::Function { at, name, owner } => {
                self.memory.builder.at = at;
                self.consuming(&arguments, |this| this.core_function(name, owner, arguments.clone()))
            }
            _ => self.refuse(
                "on the GPU only a closure of this function, or a #[device] function by its name, can be called",
            ),
        }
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
            for (pattern, argument) in closure.parameters.iter().zip(arguments) {
                let argument = this.for_parameter(pattern, argument)?;
                this.bind(pattern, &argument)?;
            }
            let value = this.value(closure.body)?;
            this.memory.coerced_to(closure.result, &value)
        });
        (self.frame, self.memory.builder.at) = (caller, at);
        result
    }
}
