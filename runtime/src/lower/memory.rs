//! Local and static shared arrays, whose sizes have folded to constants by now.

use super::builder::Origin;
use super::value::{Value, View};
use super::{Flow, Lowering};
use crate::analysis::memory_use;
use crate::ir::{self, Init, LOCAL_BYTES, Location, STATIC_SHARED_BYTES, Scalar, Space};
use crate::tree::syntax::{Expr, HoleId};
use crate::tree::{Ty, too_much_static_shared};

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
        let var = if is_shared {
            self.shared_array(name, ty, hole)?
        } else {
            self.check_local_size(ty.size())?;
            self.declare(name, ty, Init::Zero)
        };
        self.make_changing(var);
        Ok(Value::View(View { start: self.kernel.place(var).index(&ir::Expr::usize(0)).address(), shape }))
    }

    /// Calls of one instance of a function share its arrays.
    fn shared_array(&mut self, name: &str, ty: ir::Type, declaration: HoleId) -> Flow<ir::VarId> {
        let key = (self.frame.instance.clone(), declaration);
        if let Some(var) = self.shared.get(&key) {
            return Ok(*var);
        }
        let var = self.variable(name, ty, Space::Shared, Origin::Named);
        self.kernel.shared.push(var);
        self.shared.insert(key, var);
        match memory_use(&self.kernel).shared {
            bytes if bytes > STATIC_SHARED_BYTES => self.refuse_past_limit(too_much_static_shared(bytes).as_str()),
            _ => Ok(var),
        }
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
