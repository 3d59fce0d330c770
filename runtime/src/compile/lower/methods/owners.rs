//! Refuses a built-in's name on a type that lacks the built-in. rustc has then found the method in a trait of the
//! user's.
//!
//! Where the type has the built-in, rustc itself refuses a trait's method that comes first: see `expansion/lookup.rs`.

use crate::compile::input::RustType;
use crate::compile::ir::{Scalar, Type};
use crate::compile::lower::value::{RecordKind, Value};
use crate::compile::lower::{Flow, Lowering};
use warpsmith_syntax::Method;
use warpsmith_syntax::methods::{Properties, Property};

/// The inherent methods of `f16` and `bf16`.
const OF_HALVES: &str = "to_bits to_le_bytes to_be_bytes to_ne_bytes to_f32 to_f32_const to_f64 to_f64_const is_nan \
    is_infinite is_finite is_normal signum is_sign_positive is_sign_negative copysign min max clamp total_cmp";

impl Lowering {
    /// Refuses `method` if the type of `receiver`, which is behind no reference, has no built-in of that name.
    pub(super) fn check_receiver_has(&self, method: &Method, receiver: &Value) -> Flow<()> {
        let (name, properties) = (&*method.name, Properties::of(&method.name));
        let has_it = match (receiver, receiver.as_view()) {
            _ if name == "cmp" => {
                !receiver.any(&|part| matches!(part, Value::Leaf(leaf) if is_of_floats(leaf.expr.ty())))
            }
            (Value::Leaf(leaf), _) if !leaf.is_array() => self.number_has(method, leaf.expr.scalar()),
            (Value::Record(RecordKind::Range { .. }, ends), _) => match name {
                "is_empty" => !ends.iter().any(Value::is_unit),
                "contains" | "clone" => true,
                _ => !ends.iter().any(|end| matches!(end, Value::Leaf(leaf) if is_of_floats(leaf.expr.ty()))),
            },
            (_, Some(view)) if name != "clone" => match view.shape.len() {
                1 => !properties.has(Property::KeepsShape) && !matches!(name, "shape" | "map"),
                rank if name.starts_with("row") => rank == 2,
                _ => properties.has(Property::KeepsShape) || properties.has(Property::Measures),
            },
            _ => true,
        };
        if has_it {
            return Ok(());
        }
        self.refuse(format!(
            "here `{name}` is not the built-in method, but that of a trait in scope, which device code cannot call: \
             write a #[device] function; for the built-in of a number, write the number's type, and import \
             warpsmith's `Scalar`, `Float` and `Int` in place of that trait"
        ))
    }

    fn number_has(&self, method: &Method, number: Scalar) -> bool {
        let name = &*method.name;
        let is_inferred_later =
            method.inferred.is_some_and(|hole| matches!(self.frame.type_in(hole), RustType::Tuple(_)));
        match name {
            "clone" | "into" | "try_into" | "partial_cmp" => true,
            "min" | "max" | "clamp" if !number.is_float() => true,
            "then" | "then_some" => number == Scalar::Bool,
            _ if name.starts_with("from_") => false,
            _ if is_inherent(name, number) && !is_inferred_later => true,
            _ => self.frame.description.trait_methods.has(name, number),
        }
    }
}

fn is_of_floats(ty: &Type) -> bool {
    ty.as_scalar().is_some_and(Scalar::is_float) || ty.element().is_some_and(is_of_floats)
}

/// Whether `name` is an inherent method of `number`. The answer is right only for names that lowering has a row for.
fn is_inherent(name: &str, number: Scalar) -> bool {
    let is_conversion = ["to_f", "to_i", "to_u"].iter().any(|start| name.starts_with(start));
    let saturates_nothing =
        ["saturating_sh", "saturating_rem", "saturating_div_"].iter().any(|it| name.starts_with(it));
    match number {
        Scalar::Bool => false,
        Scalar::F16 | Scalar::Bf16 => OF_HALVES.split_whitespace().any(|known| known == name),
        Scalar::F32 | Scalar::F64 => !is_conversion,
        _ if is_conversion || saturates_nothing || name == "total_cmp" => false,
        _ if number.is_signed() => !name.ends_with("_signed"),
        _ => !["abs", "_unsigned", "checked_isqrt", "saturating_neg"].iter().any(|end| name.ends_with(end)),
    }
}
