//! The kernel itself: its parameters and dynamic arrays, around its body.

use super::builder::{Budget, Builder, VariableKind};
use super::calls::described;
use super::memory::{Freedoms, MemoryModel, check_shared_size, launch_sized};
use super::value::{Value, View};
use super::{Binding, Flow, Frame, Lowering, Refusal, Stop};
use crate::compile::input::{Description, RustType};
use crate::compile::ir::*;
use crate::compile::placement;
use warpsmith_syntax::{self as syntax, Passing, Pattern};

pub fn kernel(describe: fn(), bindings: &[Binding], block: [u32; 3]) -> Result<Kernel, Refusal> {
    let description = described(describe);
    let mut lowering = Lowering::new(description, block, Freedoms::default(), Budget::default());
    let outcome = loop {
        let outcome = lowering.nested(|this| this.scoped(|this| this.body(bindings)));
        if !std::mem::take(&mut lowering.memory.freedoms.have_grown) {
            break outcome;
        }
        lowering = Lowering::new(description, block, lowering.memory.freedoms, lowering.memory.builder.budget);
    };
    let body = match outcome {
        Err(Stop::Refused(refusal)) => return Err(refusal),
        Err(Stop::Diverged) => unreachable!("`nested` ends a divergence"),
        Ok((body, _)) => body,
    };
    let mistake = |at, message| Refusal { at, message, is_limit: false };
    let mut kernel = Kernel { body, ..lowering.memory.builder.kernel };
    if let Some(at) = atomic_on_local(&kernel, &lowering.atomics_on_any) {
        let message = "this slice is chosen while the kernel runs and may be a local one, but an atomic cannot work on \
            local memory: choose between the atomics instead of the slices";
        return Err(mistake(at, message.into()));
    }
    let shared =
        placement::place(&mut kernel, &lowering.memory.declared.arrays).map_err(|it| mistake(it.at, it.message))?;
    check_shared_size(&mut kernel, &shared)?;
    verify(&kernel).map_err(|flaw| mistake(flaw.at, flaw.message))?;
    Ok(kernel)
}

/// The location of the first of `atomics` whose pointer may lead into local memory.
fn atomic_on_local(kernel: &Kernel, atomics: &[(Location, Expr)]) -> Option<Location> {
    atomics.first()?;
    let is_local = Reach::of(kernel).leads_into_local_memory(kernel);
    atomics.iter().find(|(_, pointer)| pointer.roots().iter().any(|root| is_local[root.0])).map(|(at, _)| *at)
}

impl Lowering {
    fn new(description: &'static Description, block: [u32; 3], freedoms: Freedoms, budget: Budget) -> Self {
        let function = &description.function;
        let kernel = Kernel::new(&function.name, function.at, block, function.maths);
        Self {
            memory: MemoryModel::new(Builder::new(kernel, budget), freedoms),
            frame: Frame::new(description, Vec::new(), None),
            callers: Vec::new(),
            extended: Default::default(),
            dynamic: Vec::new(),
            atomics_on_any: Vec::new(),
        }
    }

    fn body(&mut self, bindings: &[Binding]) -> Flow {
        let description = self.frame.description;
        let parameters = description.function.parameters.iter().zip(&description.parameters).zip(bindings);
        for (argument, ((syntax::Parameter { pattern, passing }, ty), binding)) in parameters.enumerate() {
            let name = if let Pattern::Bind(binder) = pattern { &binder.name } else { "argument" };
            let fresh = self.memory.builder.fresh();
            let value = passed_value(&mut self.memory, argument, name, passing, ty.clone(), *binding)?;
            self.bind_temporary(pattern, &value, fresh)?;
        }
        for (array, syntax::DynamicArray { name, ty }) in description.function.dynamic.iter().enumerate() {
            let view = dynamic_array(&mut self.memory, array, name, self.frame.type_in(*ty))?;
            self.dynamic.push(launch_sized(view));
        }
        self.block(&description.function.body)
    }
}

fn passed_value(
    memory: &mut MemoryModel,
    argument: usize,
    name: &str,
    passing: &Passing,
    ty: Type,
    binding: Binding,
) -> Flow {
    Ok(match (passing, binding) {
        (_, Binding::Specialized(_)) if ty.as_scalar().is_none() => {
            return memory.refuse(format!("`{name}` cannot be #[specialize], which is for a number or a `bool`"));
        }
        (_, Binding::Specialized(word)) => Expr::word(ty, word).into(),
        (_, Binding::ConstantLen(len)) => {
            let array = memory.builder.constant_data(name, ty.array(len), ConstantContents::Argument(argument));
            memory.view(array.into())?.borrowed()
        }
        (Passing::Slice { mutable }, _) => {
            let start = memory.builder.parameter(
                name,
                ty.pointer(if *mutable { Space::Global } else { Space::ReadOnly }),
                ParameterSource::Pointer(argument),
            );
            let len = memory.builder.parameter(&format!("{name}_len"), Scalar::U64, ParameterSource::Length(argument));
            memory.slice(Value::View(View::slice(start, len)), *mutable)?
        }
        _ if matches!(ty, Type::Array(..)) => {
            let wrapper = Type::structure("Array", StructKind::Named, vec![("elements".into(), ty)], 1);
            memory.builder.parameter(name, wrapper, ParameterSource::Value(argument)).field(0).into()
        }
        _ => memory.builder.parameter(name, ty, ParameterSource::Value(argument)).into(),
    })
}

fn dynamic_array(memory: &mut MemoryModel, array: usize, name: &str, ty: &RustType) -> Flow<View> {
    let &RustType::View { ref element, rank } = ty else { unreachable!("a dynamic array is a view") };
    let element = memory.stored_type(element.stored())?;
    let var = memory.builder.variable(name, element.clone().pointer(Space::Shared), Space::Local, VariableKind::Named);
    memory.builder.kernel.dynamic.push(DynamicArray { var, element });
    let suffixes = if rank == 1 { &["len"][..] } else { &["rows", "cols"] };
    let extent = |(axis, suffix)| {
        memory.builder.parameter(
            &format!("{name}_{suffix}"),
            Scalar::U64,
            ParameterSource::DynamicExtent { array, axis },
        )
    };
    let shape = suffixes.iter().enumerate().map(extent).collect();
    if array > 0 {
        memory.builder.parameter(&format!("{name}_offset"), Scalar::U64, ParameterSource::DynamicOffset(array));
    }
    Ok(View { start: memory.builder.place(var), shape })
}
