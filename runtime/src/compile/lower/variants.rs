//! `#[device]` structs and enums as values. [`DeviceType`] says how an enum is made of `Option`s.

use super::memory::MemoryModel;
use super::value::{RecordKind, Value};
use super::{Flow, Stop};
use crate::compile::input::DeviceType;
use crate::compile::ir::Expr;
use std::sync::Arc;

impl Value {
    pub fn device_type(&self) -> Option<&Arc<DeviceType>> {
        if let Self::Record(RecordKind::Device(ty), _) = self { Some(ty) } else { None }
    }

    pub fn is_enum(&self) -> bool {
        self.device_type().is_some_and(|ty| ty.is_enum)
    }

    pub fn is_result(&self) -> bool {
        self.device_type().is_some_and(|ty| ty.is_result())
    }

    /// The `Option` for the variant `name` of this enum.
    pub fn variant(&self, name: &str) -> Option<&Self> {
        self.parts().get(self.device_type()?.position_of(name)?)
    }

    /// The first field of this enum's variant `name`. Diverges if the value is known to be another variant.
    pub fn payload(&self, name: &str) -> Flow {
        self.variant(name).and_then(|option| option.parts().get(1)?.parts().first()).cloned().ok_or(Stop::Diverged)
    }
}

impl MemoryModel {
    /// A value of `ty`: the struct, or its variant `name`. `field` gives the value for each field's position and name.
    pub fn constructed(&mut self, ty: &Arc<DeviceType>, name: &str, field: &dyn Fn(usize, &str) -> Value) -> Flow {
        if !ty.is_enum {
            let coerced =
                ty.parts.iter().enumerate().map(|(at, part)| self.coerced_to(Some(&part.ty), &field(at, part.name)));
            return Ok(Value::Record(RecordKind::Device(ty.clone()), coerced.collect::<Flow<_>>()?));
        }
        let chosen = self.position_of_variant(ty, name)?;
        self.builder.spend(ty.parts.len())?;
        let variants = ty.parts.iter().enumerate().map(|(position, part)| match position == chosen {
            true => Ok(Value::option(Expr::bool(true), self.constructed(ty.variant(chosen), name, field)?)),
            false => self.zero(&part.ty),
        });
        Ok(Value::Record(RecordKind::Device(ty.clone()), variants.collect::<Flow<_>>()?))
    }

    pub fn position_of_variant(&self, ty: &DeviceType, name: &str) -> Flow<usize> {
        let message = || {
            format!(
                "`{}` has no variant `{name}`: on the GPU a variant goes by its own name, so import it without `as`",
                ty.name
            )
        };
        ty.position_of(name).map_or_else(|| self.refuse(message()), Ok)
    }

    /// The flag of the variant of `value` that `constant` is, if that is a variant without fields. Such a constant in a
    /// pattern may have other generics than `value` has.
    pub fn is_unit_variant(&mut self, value: &Value, constant: &Value) -> Flow<Option<Expr>> {
        let Some(ty) = constant.device_type().filter(|ty| ty.is_enum) else { return Ok(None) };
        for (position, option) in constant.parts().iter().enumerate() {
            if ty.variant(position).parts.is_empty() && self.is_some(option)?.as_bool() == Some(true) {
                let value = self.peel(value.clone())?;
                return self.is_some(&value.parts()[position]).map(Some);
            }
        }
        Ok(None)
    }
}
