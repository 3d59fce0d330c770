//! Local and static shared arrays, whose sizes have folded to constants by now.

use super::builder::Origin;
use super::ownership::no_owner;
use super::value::{Array, Value, View};
use super::{Flow, Lowering, Refusal};
use crate::compile::input::Ty;
use crate::compile::ir::{
    self, Init, Kernel, LOCAL_BYTES, Location, STATIC_SHARED_BYTES, Scalar, Space, Stmt, Type, VarId, memory_use,
    too_much_static_shared,
};
use crate::compile::placement::Declaration;
use warpsmith_syntax::{Expr, HoleId};

impl Lowering {
    pub(super) fn fixed_array(
        &mut self,
        at: Location,
        is_shared: bool,
        name: &str,
        hole: HoleId,
        shape: &'static Expr,
    ) -> Flow {
        let Ty::View { element, .. } = self.type_in(hole) else { unreachable!("an array is a view") };
        let shape = self.value_in(shape, Some(Scalar::U64))?;
        self.at = at;
        let (shape, element) = (self.scalars(&shape)?, self.stored_type(element.stored())?);
        if shape.iter().any(|extent| extent.as_word().is_none()) {
            return self
                .refuse(format!("the size of `{name}` must be a constant, but it is known only when the kernel runs"));
        }
        let len = shape.iter().fold(ir::Expr::usize(1), |len, extent| len.binary(ir::BinaryOp::Mul, extent));
        let Some(len) = len.as_word().filter(|_| !len.is_wrapped()) else {
            return self.refuse(format!("the size of `{name}` overflows: it is below 0, or too large for its type"));
        };
        let ty = element.array(len as usize);
        let run = if is_shared { self.shared_run(name, ty, hole) } else { self.local_run(name, ty, Init::Zero)? };
        Ok(self.owned_array(run, name, shape))
    }

    /// A new local array with the shape and the elements of `source`, whose length is a constant.
    pub(super) fn copy_of(&mut self, source: &View, name: &str) -> Flow {
        let Some((element, len)) = source.start.ty().element().zip(source.len().as_word()) else {
            unreachable!("only arrays of a constant length are copied")
        };
        let run = self.local_run(name, element.clone().array(len as usize), Init::Later)?;
        let copy = self.owned_array(run, name, source.shape.clone());
        let to = self.view(copy.clone())?;
        self.copy(&to, source).map(|()| copy)
    }

    fn owned_array(&mut self, run: VarId, name: &str, shape: Vec<ir::Expr>) -> Value {
        self.make_changing(run);
        let start = self.kernel.place(run).index(&ir::Expr::usize(0)).address();
        let owner = self.new_owner(&format!("{name}_owned"), start.clone());
        Value::Array(Array { view: View { start, shape }, owner, home: None })
    }

    fn local_run(&mut self, name: &str, ty: Type, init: Init) -> Flow<VarId> {
        self.check_local_size(ty.size())?;
        let run = self.declare(name, ty, init);
        self.arrays.declarations.push(Declaration { at: self.at, runs: vec![run] });
        Ok(run)
    }

    /// The calls of one instance of a function run the same declaration.
    fn shared_run(&mut self, name: &str, ty: Type, hole: HoleId) -> VarId {
        let run = self.variable(name, ty, Space::Shared, Origin::Named);
        // The memory may be that of a dropped array, from which an earlier operand has yet to be loaded.
        self.builder.writes += 1;
        self.emit(Stmt::Let(run, Init::Later));
        let declarations = &mut self.arrays.declarations;
        let declaration = *self.shared.entry((self.frame.instance.clone(), hole)).or_insert_with(|| {
            declarations.push(Declaration { at: self.at, runs: Vec::new() });
            declarations.len() - 1
        });
        declarations[declaration].runs.push(run);
        run
    }

    pub(super) fn check_local_size(&self, bytes: usize) -> Flow<()> {
        if bytes > LOCAL_BYTES {
            return self.refuse_past_limit(format!(
                "this array takes {bytes} bytes of local memory, but the limit is {LOCAL_BYTES} for each thread: use a part of a `&mut [T]` parameter"
            ));
        }
        Ok(())
    }
}

/// An array that the launch lays out, once.
pub fn launch_sized(view: View) -> Value {
    Value::Array(Array { owner: no_owner(&view.start), view, home: None })
}

/// Refuses a kernel at the array that takes static shared memory past its limit. `declared_at` has the place of each.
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
