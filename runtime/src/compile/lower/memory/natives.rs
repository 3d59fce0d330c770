//! Calls of CUDA C. These include `load` and `store`, which move several elements with one instruction where the
//! address allows.

use super::MemoryModel;
use crate::compile::ir::{BinaryOp, Effects, Expr, Init, Native, Space, Stmt, Type, WideMove};
use crate::compile::lower::Flow;
use crate::compile::lower::builder::VariableKind;
use crate::compile::lower::value::{Value, View};
use std::sync::Arc;

impl MemoryModel {
    pub fn call_native(&mut self, native: Native, mut arguments: Vec<Expr>) -> Value {
        arguments.extend(self.scratch_of(&native));
        let native = Arc::new(native);
        if native.effects == Effects::NONE {
            return Expr::native(native, arguments).into();
        }
        if native.effects.meeting.is_some() {
            self.loans.note_barrier();
        }
        self.builder.writes += 1;
        let result =
            native.result.map(|ty| self.builder.variable("result", ty.into(), Space::Local, VariableKind::Temporary));
        self.builder.emit(Stmt::Native { native, arguments, result });
        result.map_or(Value::UNIT, |var| self.builder.place(var).into())
    }

    pub fn native_arguments(&mut self, arguments: &[Value]) -> Flow<Vec<Expr>> {
        Ok(arguments.iter().map(|argument| self.native_argument(argument)).collect::<Flow<Vec<_>>>()?.concat())
    }

    /// The scalars and pointers for one argument. A slice goes to CUDA C as a pointer and a length.
    fn native_argument(&mut self, argument: &Value) -> Flow<Vec<Expr>> {
        if !argument.any(&|part| part.as_view().is_some() || matches!(part, Value::Leaf(leaf) if leaf.is_array())) {
            return self.scalars(argument);
        }
        let view = self.view(argument.clone())?;
        let Type::Pointer(element, _) = view.start.ty() else { unreachable!("a view starts at a pointer") };
        Ok(vec![view.start.cast(Type::Pointer(element.clone(), Space::Any)), view.len()])
    }

    pub fn wide_load(&mut self, view: &View, first: &Value, ty: Type) -> Flow {
        let var = self.builder.declare("run", ty, Init::Later);
        let array = Value::from(self.builder.place(var));
        let to = self.view(array.clone())?;
        let from = self.run(view, first, to.len())?;
        self.move_run(&to, &from, true).map(|()| array)
    }

    pub fn wide_store(&mut self, view: &View, first: &Value, values: &Value) -> Flow<()> {
        let values = self.freeze(values)?;
        let from = self.view(values)?;
        let to = self.run(view, first, from.len())?;
        self.move_run(&to, &from, false)
    }

    fn run(&mut self, view: &View, first: &Value, len: Expr) -> Flow<View> {
        let first = self.frozen_number(first)?;
        let part = self.checked_part(view, &first, &first.binary(BinaryOp::Add, &len), false)?;
        Ok(View::slice(part.start, len))
    }

    fn move_run(&mut self, to: &View, from: &View, is_load: bool) -> Flow<()> {
        let memory = if is_load { from } else { to };
        let len = memory.len().as_word().unwrap_or(0) as usize;
        let element = memory.start.ty().element().and_then(Type::as_scalar);
        // Asking for a local array's address would force it out of registers.
        let element = element.filter(|_| memory.start.space() != Space::Local);
        let Some(wide) = element.and_then(|element| WideMove::of(element, len, is_load)) else {
            return self.copy(to, from);
        };
        let native = match self.builder.alignment_of(&memory.start) >= wide.width {
            true => wide.aligned(to.start.ty(), from.start.ty()),
            false => wide.tested(to.start.ty(), from.start.ty()),
        };
        self.call_native(native, vec![to.start.clone(), from.start.clone()]);
        Ok(())
    }
}
