//! Plain, local and shared arrays.

use super::MemoryModel;
use super::ownership::no_owner;
use crate::compile::ir::{
    Expr, Init, LOCAL_BYTES, Location, Native, SHARED_BYTES, SharedArray, SharedLength, Space, Stmt, Type, VarId,
    too_large_for_shared_memory,
};
use crate::compile::lower::Flow;
use crate::compile::lower::builder::VariableKind;
use crate::compile::lower::frame::Specialization;
use crate::compile::lower::value::{Array, Value, View};
use crate::compile::placement::{ArrayDeclaration, Arrays};
use crate::compile::sizing;
use rustc_hash::FxHashMap;
use warpsmith_syntax::HoleId;

/// The local and shared arrays that were declared so far.
#[derive(Default)]
pub struct DeclaredArrays {
    pub arrays: Arrays,
    /// The `dynamic_array`s, which join `arrays` once the formulas of their shapes are known.
    pub sized: sizing::Requests,
    /// The number of each `dynamic_array`'s site, by its function and its hole.
    sites: FxHashMap<(Specialization, HoleId), usize>,
    /// The position of each shared declaration among those of `arrays`, by its function and its hole.
    shared: FxHashMap<(Specialization, HoleId), usize>,
    /// The scratch of each native that has one.
    scratch: Vec<(Native, VarId)>,
}

impl DeclaredArrays {
    /// Adds a run of the shared declaration at `hole`. All calls of one specialisation share that declaration.
    pub fn add_shared_run(&mut self, run: VarId, len: usize, at: Location, function: &Specialization, hole: HoleId) {
        let declarations = &mut self.arrays.declarations;
        let position = *self.shared.entry((function.clone(), hole)).or_insert_with(|| {
            declarations.push(ArrayDeclaration { at, shared: Some(SharedLength::Constant(len)), runs: Vec::new() });
            declarations.len() - 1
        });
        declarations[position].runs.push(run);
    }

    pub fn add_local_run(&mut self, run: VarId, at: Location) {
        self.arrays.declarations.push(ArrayDeclaration { at, shared: None, runs: vec![run] });
    }

    pub fn site_number(&mut self, function: &Specialization, hole: HoleId) -> usize {
        let next = self.sites.len();
        *self.sites.entry((function.clone(), hole)).or_insert(next)
    }
}

impl MemoryModel {
    /// Declares a plain array of `elements`, of which there must be at least one.
    pub fn array(&mut self, elements: &[Value]) -> Flow {
        if elements.iter().any(|element| matches!(element, Value::Array(_))) {
            return self.refuse(
                "on the GPU an array cannot hold local or shared arrays: exchange two variables with `mem::swap`, or \
                 declare one array with a further axis",
            );
        }
        let element = self.stored_type(elements.iter().find_map(Value::stored_type))?;
        let scalars =
            element.as_scalar().map(|_| elements.iter().map(|element| self.scalar_of(element)).collect::<Flow<_>>());
        let scalars: Option<Vec<Expr>> = scalars.transpose()?;
        let is_filled = scalars.is_some();
        let var = self.builder.declare(
            "array",
            element.array(elements.len()),
            scalars.clone().map_or(Init::Later, Init::List),
        );
        self.builder.state_mut(var).elements = scalars.unwrap_or_default();
        let array = self.builder.place(var);
        for (position, element) in elements.iter().enumerate().filter(|_| !is_filled) {
            self.fill(&array.index(&Expr::usize(position)).into(), element)?;
        }
        Ok(array.into())
    }

    pub fn local_array(&mut self, depth: usize, ty: Type, init: Init) -> Flow<Expr> {
        self.check_local_size(ty.size())?;
        let is_written = matches!(init, Init::Later);
        let var = self.builder.declare_at(depth, "array", ty, init);
        self.builder.set_mutable(var, is_written);
        Ok(self.builder.place(var))
    }

    /// Copies between slices of one length.
    pub fn copy(&mut self, to: &View, from: &View) -> Flow<()> {
        let len = if from.len().as_word().is_some() { from.len() } else { to.len() };
        let counting = self.builder.open_count(len);
        let position = self.builder.place(counting.counter);
        let outcome = self.store(&to.element(&position), &from.element(&position));
        self.builder.close_count(counting, outcome)
    }

    /// A new local array with the shape and the elements of `source`, whose length is a constant.
    pub fn copy_of(&mut self, source: &View, name: &str) -> Flow {
        let Some((element, len)) = source.start.ty().element().zip(source.len().as_word()) else {
            unreachable!("only arrays of a constant length are copied")
        };
        let run = self.local_run(name, element.clone().array(len as usize), Init::Later)?;
        self.declared.add_local_run(run, self.builder.at);
        let copy = self.owned_array(run, name, source.shape.clone());
        let to = self.view(copy.clone())?;
        self.copy(&to, source).map(|()| copy)
    }

    pub fn owned_array(&mut self, run: VarId, name: &str, shape: Vec<Expr>) -> Value {
        self.builder.make_changing(run);
        let start = self.builder.place(run).index(&Expr::usize(0)).address();
        let owner = self.new_owner(&format!("{name}_owned"), start.clone());
        Value::Array(Array { view: View { start, shape }, owner, home: None })
    }

    pub fn local_run(&mut self, name: &str, ty: Type, init: Init) -> Flow<VarId> {
        self.check_local_size(ty.size())?;
        Ok(self.builder.declare(name, ty, init))
    }

    pub fn shared_run(&mut self, name: &str, ty: Type) -> Flow<VarId> {
        if ty.size() > SHARED_BYTES {
            return self.builder.refuse_past_limit(too_large_for_shared_memory(ty.size()).as_str());
        }
        let run = self.builder.variable(name, ty, Space::Shared, VariableKind::Named);
        // This counts as a write, since it may reuse a dropped array that an earlier operand has yet to load from.
        self.builder.writes += 1;
        self.builder.emit(Stmt::Let(run, Init::Later));
        Ok(run)
    }

    /// A pointer to the scratch of `native`, if it has one.
    pub fn scratch_of(&mut self, native: &Native) -> Option<Expr> {
        let ty @ Type::Array(element, len) = native.scratch.as_ref()? else { unreachable!("scratch is an array") };
        let known = self.declared.scratch.iter().find(|(known, _)| known == native).map(|(_, var)| *var);
        let var = known.unwrap_or_else(|| {
            let name = format!("{}_scratch", native.name);
            let var = self.builder.variable(&name, ty.clone(), Space::Shared, VariableKind::Named);
            self.builder.make_changing(var);
            let array = SharedArray::new(var, self.builder.at, Type::clone(element), SharedLength::Constant(*len));
            self.builder.kernel.shared.push(SharedArray { is_scratch: true, ..array });
            self.declared.scratch.push((native.clone(), var));
            var
        });
        Some(self.builder.place(var).index(&Expr::usize(0)).address())
    }

    pub fn check_local_size(&self, bytes: usize) -> Flow<()> {
        if bytes > LOCAL_BYTES {
            return self.builder.refuse_past_limit(format!(
                "this array takes {bytes} bytes of local memory, but the limit is {LOCAL_BYTES} for each thread: use a part of a `&mut [T]` parameter"
            ));
        }
        Ok(())
    }
}

/// An array whose memory is never given out again, such as a `shared::dynamic` one.
pub fn ownerless_array(view: View) -> Value {
    Value::Array(Array { owner: no_owner(&view.start), view, home: None })
}
