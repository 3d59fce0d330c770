//! Closures. Each call lowers the body again, among the variables that the closure was made with.

use super::iterators::Iter;
use super::stages::Stage;
use super::storage::Keeping;
use super::value::Value;
use super::{Flow, Frame, Local, Lowering};
use crate::tree::syntax::{Expr, LocalId, Pattern};

#[derive(Clone)]
pub struct Closure {
    frame: Frame,
    /// The variables that `move` captures.
    copied: &'static [LocalId],
    parameters: &'static [Pattern],
    body: &'static Expr,
}

impl Lowering {
    pub(super) fn closure(
        &mut self,
        copied: &'static [LocalId],
        parameters: &'static [Pattern],
        body: &'static Expr,
    ) -> Flow {
        let frame = Frame { targets: Vec::new(), ..self.frame.clone() };
        self.with_own_captures(Closure { frame, copied, parameters, body })
    }

    /// Copies what a `move` closure captures: when it is made, and whenever it is copied itself.
    pub(super) fn with_own_captures(&mut self, mut closure: Closure) -> Flow {
        for &local in closure.copied {
            let mut value = match &closure.frame.locals[local] {
                Some(Local::Bound(value)) => value.clone(),
                Some(Local::Late(join)) => self.outcome(*join)?,
                None => continue,
            };
            if let Value::Closure(inner) = &value {
                value = self.with_own_captures(Closure::clone(inner))?;
            } else if !value.leaves().iter().all(|(_, leaf)| self.is_stable(&leaf.expr)) {
                let rebound = closure.frame.description.function.rebound.contains(&local);
                value = self.keep(&value, "captured", Keeping::Mutable { rebound }, usize::MAX)?;
            }
            closure.frame.locals[local] = Some(Local::Bound(value));
        }
        Ok(Value::Closure(closure.into()))
    }

    /// The same value, but each `move` closure in it has variables of its own.
    pub(super) fn cloned(&mut self, value: Value) -> Flow {
        match value {
            Value::Closure(closure) => self.with_own_captures(Closure::clone(&closure)),
            Value::Record(kind, parts) => {
                Ok(Value::Record(kind, parts.into_iter().map(|part| self.cloned(part)).collect::<Flow<_>>()?))
            }
            Value::Iter(items) => {
                let mut items = Iter::clone(&items);
                for closure in items.stages.iter_mut().flat_map(Stage::closures) {
                    *closure = self.cloned(closure.clone())?;
                }
                Ok(items.into())
            }
            _ => Ok(value),
        }
    }

    pub(super) fn invoke(&mut self, callee: &Value, arguments: Vec<Value>) -> Flow {
        let closure =
            match self.peel(callee.clone())? {
                Value::Closure(closure) => closure,
                Value::Function(at, name, owner) => {
                    self.at = at;
                    return self.core_function(name, owner, arguments);
                }
                _ => return self.refuse(
                    "on the GPU only a closure of this function, or a #[device] function by its name, can be called",
                ),
            };
        let (caller, at) = (std::mem::replace(&mut self.frame, closure.frame.clone()), self.at);
        let result = self.labelled(|this, exit| {
            this.frame.exit = Some(exit);
            closure
                .parameters
                .iter()
                .zip(&arguments)
                .try_for_each(|(pattern, argument)| this.bind(pattern, argument, usize::MAX))?;
            this.value(closure.body)
        });
        (self.frame, self.at) = (caller, at);
        result
    }
}
