//! The expressions that make an array: those of `local` and `shared`, `[x; n]` and `array::from_fn`.

use super::builder::VariableKind;
use super::value::Value;
use super::{Flow, Lowering, Stop};
use crate::compile::input::RustType;
use crate::compile::ir::{self, Init, Scalar};
use crate::compile::sizing::{Site, SizedRun};
use warpsmith_syntax::{Declaration, Expr, HoleId};

impl Lowering {
    pub(super) fn declared_array(&mut self, declaration: &'static Declaration) -> Flow {
        let &Declaration { at, is_shared, is_dynamic, ref name, ty: hole, ref shape } = declaration;
        let RustType::View { element, .. } = self.frame.type_in(hole) else { unreachable!("an array is a view") };
        let shape = self.value_in(shape, Some(Scalar::U64))?;
        self.memory.builder.at = at;
        let (shape, element) = (self.memory.scalars(&shape)?, self.memory.stored_type(element.stored())?);
        let len = match shape.iter().all(|extent| extent.as_word().is_some()) {
            true => self.constant_len(name, &shape)?,
            false if is_dynamic => 1,
            false => {
                return self.refuse(format!(
                    "the size of `{name}` must be a constant, but it is known only when the kernel runs: use `dynamic_array`"
                ));
            }
        };
        let shape = Vec::from_iter(shape.into_iter().map(|extent| self.extent(extent)));
        let run = match is_shared {
            true => self.memory.shared_run(name, element.array(len))?,
            false => self.memory.local_run(name, element.array(len), Init::Zero)?,
        };
        let (declared, function) = (&mut self.memory.declared, &self.frame.specialization);
        if is_dynamic {
            let site = Site { name, at, hole, number: declared.site_number(function, hole), is_shared };
            declared.sized.runs.push(SizedRun { var: run, site, shape: shape.clone(), calls: self.calls.clone() });
        } else if is_shared {
            declared.add_shared_run(run, len, at, function, hole);
        } else {
            declared.add_local_run(run, at);
        }
        Ok(self.memory.owned_array(run, name, shape))
    }

    fn constant_len(&self, name: &str, shape: &[ir::Expr]) -> Flow<usize> {
        let len = shape.iter().fold(ir::Expr::usize(1), |len, extent| len.binary(ir::BinaryOp::Mul, extent));
        match len.as_word().filter(|_| !len.is_wrapped()) {
            Some(len) => Ok(len as usize),
            None => self.refuse(format!("the size of `{name}` overflows: it is below 0, or too large for its type")),
        }
    }

    /// A constant, or else a variable that no `let` takes over, since a parameter will take its place.
    fn extent(&mut self, extent: ir::Expr) -> ir::Expr {
        if extent.as_word().is_some() {
            return extent;
        }
        let var = self.memory.builder.declare("extent", extent.ty().clone(), Init::Value(extent));
        self.memory.builder.state_mut(var).kind = VariableKind::Named;
        self.memory.builder.place(var)
    }

    pub(super) fn repeat(&mut self, element: &'static Expr, hole: HoleId) -> Flow {
        let element = self.value(element)?;
        let element = self.memory.freeze(&element)?;
        if element
            .leaves()
            .iter()
            .all(|(_, leaf)| leaf.expr.as_word() == Some(0) || self.memory.builder.is_zero_array(&leaf.expr))
        {
            let ty = self.memory.stored_type(self.frame.type_in(hole).stored())?;
            return Ok(self.memory.local_array(self.memory.builder.depth(), ty, Init::Zero)?.into());
        }
        self.filled_array(self.frame.length_in(hole), Some(hole), |_, _| Ok(element))
    }

    /// An array that a loop fills. `hole` gives the array's type; without a hole, the first `element` does.
    pub(super) fn filled_array(
        &mut self,
        len: usize,
        hole: Option<HoleId>,
        element: impl FnOnce(&mut Self, ir::Expr) -> Flow,
    ) -> Flow {
        let depth = self.memory.builder.depth();
        let ty = hole.map(|hole| self.memory.stored_type(self.frame.type_in(hole).stored())).transpose()?;
        let mut array = ty.map(|ty| self.memory.local_array(depth, ty, Init::Later)).transpose()?;
        self.in_rounds(|this| {
            this.count_to(ir::Expr::usize(len), |this, position| {
                let element = element(this, position.clone())?;
                let array = match &mut array {
                    Some(array) => array,
                    None => array.insert(this.memory.local_array(
                        depth,
                        this.memory.stored_type(element.stored_type())?.array(len),
                        Init::Later,
                    )?),
                };
                this.memory.fill(&array.index(&position).into(), &element)
            })
        })?;
        array.map(Value::from).ok_or(Stop::Diverged)
    }
}
