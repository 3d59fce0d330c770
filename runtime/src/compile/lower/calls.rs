//! Calls of device functions and built-ins.

use super::builder::Origin;
use super::value::{Role, Value};
use super::{Flow, Frame, Lowering, Stop};
use crate::compile::input::{Builtin, Callee, Description, Hole, description_of};
use crate::compile::ir::{self, Effects, Init, Location, Native, Space, Stmt, Type, VarId};
use std::convert::Infallible;
use std::sync::Arc;
use warpsmith_syntax::{Expr, HoleId, Parameter, Passing};

impl Lowering {
    pub(super) fn callee_in(&self, hole: HoleId) -> Option<&'static Callee> {
        let Hole::Callee(callee) = self.hole(hole) else { unreachable!("the macro asked for a callee") };
        callee.as_ref()
    }

    pub(super) fn call(&mut self, at: Location, callee: HoleId, arguments: &'static [Expr]) -> Flow {
        let arguments = self.in_order(arguments)?;
        self.at = at;
        self.call_with(self.callee_in(callee).expect("rustc lets only device functions be called by name"), arguments)
    }

    pub(super) fn call_with(&mut self, callee: &Callee, arguments: Vec<Value>) -> Flow {
        match callee {
            Callee::Device(describe) => self.call_device(described(*describe), arguments),
            Callee::Builtin(builtin) => self.call_builtin(builtin, &arguments),
        }
    }

    pub(super) fn call_device(&mut self, description: &'static Description, arguments: Vec<Value>) -> Flow {
        self.consuming(&arguments, |this| this.inline(description, arguments.clone()))
    }

    fn inline(&mut self, description: &'static Description, mut arguments: Vec<Value>) -> Flow {
        self.check_call(description)?;
        let (function, mut specialized) = (&description.function, Vec::new());
        for (Parameter { passing, .. }, argument) in function.parameters.iter().zip(&mut arguments) {
            match passing {
                Passing::Slice { mutable } => *argument = self.slice(argument.clone(), *mutable)?,
                Passing::Specialize => match self.scalar_of(argument)?.as_word() {
                    Some(word) => specialized.push(word),
                    None => {
                        return self
                            .refuse(format!("a #[specialize] argument of `{}` is not a constant", function.name));
                    }
                },
                _ => {}
            }
        }
        let (at, exit) = (self.at, self.exit());
        let caller =
            std::mem::replace(&mut self.frame, Frame::new(description, (description.id, specialized), Some(exit)));
        self.callers.push(description);
        self.declare_type_of(exit.join, self.declared_type(function.result));
        let mut parameters = Vec::new();
        let lowered = self.nested(|this| {
            for (Parameter { pattern, .. }, argument) in function.parameters.iter().zip(&arguments) {
                let fresh = this.kernel.variables.len();
                let argument = this.for_parameter(pattern, argument)?;
                let argument = this.with_own_pointers(&argument);
                this.bind_temporary(pattern, &argument, fresh)?;
            }
            parameters = take_parameters(this.statements());
            let tail = this.block(&function.body)?;
            if this.joined(exit.join).slots.is_none() {
                this.arrive_alone(exit.join, &tail).map(Some)
            } else {
                this.arrive(exit.join, &tail).map(|()| None)
            }
        });
        self.callers.pop();
        (self.frame, self.at) = (caller, at);
        let (body, only_value) = lowered?;
        let results = self.joined(exit.join).variables.clone();
        self.emit(Stmt::Call(ir::Call { name: &function.name, label: exit.label, parameters, results, body }));
        only_value.flatten().map_or_else(|| self.outcome(exit.join), Ok)
    }

    /// Gives each view a pointer of its own, so that the C function knows it by its parameter's name.
    fn with_own_pointers(&mut self, argument: &Value) -> Value {
        let Ok(argument) = argument.map::<Infallible>("", &mut |_, role, leaf| match role {
            Role::Start => Ok(self.temporary("start", leaf.expr.clone()).into()),
            _ => Ok(leaf.clone()),
        });
        argument
    }

    fn check_call(&self, callee: &Description) -> Flow<()> {
        if let Some(first) = self.callers.iter().position(|caller| caller.id == callee.id) {
            let cycle: Vec<_> = self.callers[first..]
                .iter()
                .map(|caller| &*caller.function.name)
                .chain([&*callee.function.name])
                .collect();
            return self.refuse(format!(
                "recursion is not supported on the GPU, but `{}`: write a loop, with a `local::array` as its stack if it needs one",
                cycle.join("` calls `")
            ));
        }

        Ok(())
    }

    fn call_builtin(&mut self, builtin: &Builtin, arguments: &[Value]) -> Flow {
        let block = self.kernel.block;
        match builtin {
            Builtin::Computed(ty, compute) => {
                let mut scalars = compute(block, &self.native_arguments(arguments)?).into_iter();
                self.assemble(ty, &mut |_, _| scalars.next().ok_or(Stop::Diverged))
            }
            Builtin::Native(native) => {
                let arguments = self.native_arguments(arguments)?;
                Ok(self.call_native(native(block), arguments))
            }
            Builtin::OnElement(native) => self.call_on_element(native(block), arguments),
        }
    }

    fn native_arguments(&mut self, arguments: &[Value]) -> Flow<Vec<ir::Expr>> {
        Ok(arguments.iter().map(|argument| self.native_argument(argument)).collect::<Flow<Vec<_>>>()?.concat())
    }

    /// A slice goes to CUDA C as a pointer and a length.
    fn native_argument(&mut self, argument: &Value) -> Flow<Vec<ir::Expr>> {
        if !argument.any(&|part| part.as_view().is_some() || matches!(part, Value::Leaf(leaf) if leaf.is_array())) {
            return self.scalars(argument);
        }
        let view = self.view(argument.clone())?;
        let Type::Pointer(element, _) = view.start.ty() else { unreachable!("a view starts at a pointer") };
        Ok(vec![view.start.cast(Type::Pointer(element.clone(), Space::Any)), view.len()])
    }

    pub(super) fn call_native(&mut self, native: Native, arguments: Vec<ir::Expr>) -> Value {
        let native = Arc::new(native);
        if native.effects == Effects::NONE {
            return ir::Expr::native(native, arguments).into();
        }
        if native.effects.meeting.is_some() {
            self.loans.note_barrier();
        }
        self.builder.writes += 1;
        let result = native.result.map(|ty| self.variable("result", ty.into(), Space::Local, Origin::Temporary));
        self.emit(Stmt::Native { native, arguments, result });
        result.map_or(Value::UNIT, |var| self.kernel.place(var).into())
    }

    fn call_on_element(&mut self, native: Native, arguments: &[Value]) -> Flow {
        let view = self.view(arguments[0].clone())?;
        match view.start.space() {
            Space::Local => {
                return self.refuse(
                    "an atomic works on global and shared memory, but no other thread sees this local array: index it",
                );
            }
            Space::Any => self.atomics_on_any.push((self.at, view.start.clone())),
            _ => {}
        }
        let Value::Leaf(element) = self.element(&view, &arguments[1])? else {
            return self.refuse("an atomic works on numbers");
        };
        let arguments = [vec![element.expr.address()], self.native_arguments(&arguments[2..])?].concat();
        let skipped = native.result.map_or(Value::UNIT, |ty| ir::Expr::word(ty, 0).into());
        self.branch(element.is_allowed(), |this| Ok(this.call_native(native, arguments)), |_| Ok(skipped))
    }
}

pub fn described(describe: fn()) -> &'static Description {
    description_of(describe).expect("a device function describes itself")
}

/// Takes those `let`s of scalars and pointers whose values the caller can compute.
fn take_parameters(statements: &mut Vec<Stmt>) -> Vec<(VarId, ir::Expr)> {
    let (mut parameters, mut declared) = (Vec::new(), Vec::new());
    let mut has_other_kinds = false;
    statements.retain(|statement| {
        let Stmt::Let(var, init) = statement else {
            has_other_kinds = true;
            return true;
        };
        let uses_another =
            |value: &ir::Expr| value.any(&mut |node| node.as_var().is_some_and(|used| declared.contains(&used)));
        let value = match init {
            Init::Value(value)
                if !has_other_kinds && !matches!(value.ty(), Type::Array(..)) && !uses_another(value) =>
            {
                Some(value)
            }
            _ => None,
        };
        declared.push(*var);
        parameters.extend(value.map(|value| (*var, value.clone())));
        value.is_none()
    });
    parameters
}
