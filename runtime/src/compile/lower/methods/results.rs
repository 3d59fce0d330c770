//! The methods of `Result`, and `?` on one.

use super::MethodRow;
use crate::compile::input::{DeviceType, RustType};
use crate::compile::ir::Expr;
use crate::compile::lower::value::Value;
use crate::compile::lower::{Flow, Lowering};
use std::sync::Arc;

/// Each method gets its receiver frozen.
pub const ROWS: &[MethodRow<Value>] = &[
    ("is_ok", |this, result, _| Ok(this.is_ok(&result)?.into())),
    ("is_err", |this, result, _| Ok(this.is_ok(&result)?.not().into())),
    ("ok", |this, result, _| {
        let is_ok = this.is_ok(&result)?;
        this.some_if(is_ok, |_| result.payload("Ok"))
    }),
    ("err", |this, result, _| {
        let is_err = this.is_ok(&result)?.not();
        this.some_if(is_err, |_| result.payload("Err"))
    }),
    ("unwrap_or", |this, result, arguments| {
        this.either(&result, |_, value| Ok(value), |_, _| Ok(arguments[0].clone()))
    }),
    ("unwrap_or_else", |this, result, arguments| {
        this.either(&result, |_, value| Ok(value), |this, error| this.invoke(&arguments[0], vec![error]))
    }),
    ("map_or", |this, result, arguments| {
        this.either(&result, |this, value| this.invoke(&arguments[1], vec![value]), |_, _| Ok(arguments[0].clone()))
    }),
    ("map_err", |this, result, arguments| {
        let ty = arguments.result_device_type();
        let mapped = |this: &mut Lowering, error| {
            let error = this.invoke(&arguments[0], vec![error])?;
            this.result_of(ty, "Err", error)
        };
        this.either(&result, |this, value| this.result_of(ty, "Ok", value), mapped)
    }),
];

impl Lowering {
    fn is_ok(&mut self, result: &Value) -> Flow<Expr> {
        self.memory.is_some(&result.parts()[0])
    }

    fn either(
        &mut self,
        result: &Value,
        ok: impl FnOnce(&mut Self, Value) -> Flow,
        error: impl FnOnce(&mut Self, Value) -> Flow,
    ) -> Flow {
        let is_ok = self.is_ok(result)?;
        self.branch(is_ok, |this| ok(this, result.payload("Ok")?), |this| error(this, result.payload("Err")?))
    }

    pub(super) fn result_of(&mut self, ty: &Arc<DeviceType>, variant: &str, payload: Value) -> Flow {
        self.memory.constructed(ty, variant, &|_, _| payload.clone())
    }

    /// Lowers `result?`, where `result` is frozen.
    pub(in crate::compile::lower) fn try_result(&mut self, result: &Value) -> Flow {
        let error_of = |ty: &DeviceType| ty.variant(1).parts[0].ty.clone();
        let Some(RustType::Device(returned)) = self.frame.exit.and_then(|exit| self.memory.joined(exit.join).declared)
        else {
            return self.refuse(
                "on the GPU `?` on a `Result` needs the closure's type: write it, as in `|x| -> Result<T, E> { .. }`",
            );
        };
        if result.device_type().is_none_or(|given| error_of(given) != error_of(returned)) {
            return self.refuse("on the GPU `?` does not convert an error: write `.map_err(..)` before it");
        }
        let is_error = self.is_ok(result)?.not();
        self.when(is_error, |this| {
            let error = this.result_of(returned, "Err", result.payload("Err")?)?;
            this.return_value(&error)
        })?;
        result.payload("Ok")
    }
}
