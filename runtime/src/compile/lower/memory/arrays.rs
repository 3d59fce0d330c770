//! Local and static shared arrays, whose sizes have folded to constants by now.

use super::MemoryModel;
use super::ownership::no_owner;
use crate::compile::ir::{
    Expr, Init, Kernel, LOCAL_BYTES, Location, STATIC_SHARED_BYTES, Space, Stmt, Type, VarId, memory_use,
    too_much_static_shared,
};
use crate::compile::lower::builder::VariableKind;
use crate::compile::lower::frame::Specialization;
use crate::compile::lower::value::{Array, Value, View};
use crate::compile::lower::{Flow, Refusal};
use crate::compile::placement::{ArrayDeclaration, Arrays};
use rustc_hash::FxHashMap;
use warpsmith_syntax::HoleId;

/// The local and shared arrays that were declared so far.
#[derive(Default)]
pub struct DeclaredArrays {
    pub arrays: Arrays,
    /// The position of each shared declaration among those of `arrays`, by its function and its hole.
    shared: FxHashMap<(Specialization, HoleId), usize>,
}

impl DeclaredArrays {
    /// Adds a run of the shared declaration at `hole`. All calls of one specialisation share that declaration.
    fn add_shared_run(&mut self, run: VarId, at: Location, function: &Specialization, hole: HoleId) {
        let declarations = &mut self.arrays.declarations;
        let position = *self.shared.entry((function.clone(), hole)).or_insert_with(|| {
            declarations.push(ArrayDeclaration { at, runs: Vec::new() });
            declarations.len() - 1
        });
        declarations[position].runs.push(run);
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
        let scalars: Option<Vec<_>> = scalars.transpose()?;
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
        let run = self.builder.declare(name, ty, init);
        self.declared.arrays.declarations.push(ArrayDeclaration { at: self.builder.at, runs: vec![run] });
        Ok(run)
    }

    pub fn shared_run(&mut self, name: &str, ty: Type, function: &Specialization, hole: HoleId) -> VarId {
        let run = self.builder.variable(name, ty, Space::Shared, VariableKind::Named);
        // This counts as a write, since it may reuse a dropped array that an earlier operand has yet to load from.
        self.builder.writes += 1;
        self.builder.emit(Stmt::Let(run, Init::Later));
        self.declared.add_shared_run(run, self.builder.at, function, hole);
        run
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

/// A dynamic shared array. The launch lays it out once, so it needs no owner.
pub fn launch_sized(view: View) -> Value {
    Value::Array(Array { owner: no_owner(&view.start), view, home: None })
}

/// Refuses a kernel with too much static shared memory, and points at the first array that does not fit. `declared_at`
/// has the location of each shared array.
pub fn check_shared_size(kernel: &mut Kernel, declared_at: &[Location]) -> Result<(), Refusal> {
    let (arrays, body) = (kernel.shared.clone(), std::mem::take(&mut kernel.body));
    let mut bytes_of = |count: usize| {
        kernel.shared = arrays[..count].to_vec();
        memory_use(kernel).shared
    };
    let counts = Vec::from_iter(1..=arrays.len());
    let fitting = counts.partition_point(|count| bytes_of(*count) <= STATIC_SHARED_BYTES);
    if let Some(&at) = declared_at.get(fitting) {
        let mut message = too_much_static_shared(bytes_of(fitting + 1)).as_str().to_string();
        let copies = declared_at.iter().filter(|other| **other == at).count();
        if copies > 1 {
            message += &format!(
                "\nnote: this declaration makes {copies} arrays: one for each that is owned at the same time, and for \
                 each set of generics and specialised values"
            );
        }
        return Err(Refusal { at, message, is_limit: true });
    }
    (kernel.shared, kernel.body) = (arrays, body);
    Ok(())
}
