//! The expressions that make an array: `local::array`, `shared::array`, `[x; n]` and `array::from_fn`.

use super::value::Value;
use super::{Flow, Lowering, Stop};
use crate::compile::input::RustType;
use crate::compile::ir::{self, Init, Location, Scalar};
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
        let RustType::View { element, .. } = self.frame.type_in(hole) else { unreachable!("an array is a view") };
        let shape = self.value_in(shape, Some(Scalar::U64))?;
        self.memory.builder.at = at;
        let (shape, element) = (self.memory.scalars(&shape)?, self.memory.stored_type(element.stored())?);
        if shape.iter().any(|extent| extent.as_word().is_none()) {
            return self
                .refuse(format!("the size of `{name}` must be a constant, but it is known only when the kernel runs"));
        }
        let len = shape.iter().fold(ir::Expr::usize(1), |len, extent| len.binary(ir::BinaryOp::Mul, extent));
        let Some(len) = len.as_word().filter(|_| !len.is_wrapped()) else {
            return self.refuse(format!("the size of `{name}` overflows: it is below 0, or too large for its type"));
        };
        let ty = element.array(len as usize);
        let run = if is_shared {
            self.memory.shared_run(name, ty, &self.frame.specialization, hole)
        } else {
            self.memory.local_run(name, ty, Init::Zero)?
        };
        Ok(self.memory.owned_array(run, name, shape))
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
