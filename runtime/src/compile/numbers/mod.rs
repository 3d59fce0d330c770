//! The meaning of every method of the number types and of `bool`.
//!
//! Each method is described once, as a row of a table. A row builds plain operations wherever it can, so that the
//! prover sees through them. Only the other rows call CUDA C. Every row folds if its arguments are constants.

mod bits;
mod build;
mod conversions;
mod floats;
mod host_maths;
mod integers;
mod names;
mod overflow;
#[cfg(test)]
mod tests;

pub use conversions::{from_bits, to_bits};
pub use floats::{cuda_function, total_order_key};
pub use names::is_method;

use super::ir::{self, Expr};

/// A call of a number method.
#[derive(Clone, Debug)]
pub struct Applied {
    /// What must hold, in order, each with Rust's panic message. The result may be evaluated only if every condition
    /// holds.
    pub requires: Vec<(Expr, &'static str)>,
    pub result: Outcome,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    One(Expr),
    Tuple(Vec<Expr>),
    Option { is_some: Expr, value: Expr },
    Array(Vec<Expr>),
}

/// A method's name, and the function that builds its result from the number type and the arguments. That function gives
/// `None` if the arguments do not fit the method.
type NumberRow = (&'static str, fn(ir::Scalar, &[Expr]) -> Option<Applied>);

/// The methods whose overflow, like that of `+`, marks a folded constant as wrapped. The others wrap only on purpose.
const OVERFLOWING: [&str; 4] = ["abs", "next_multiple_of", "next_power_of_two", "pow"];

/// Applies the method or associated function `name` of the type `owner`.
///
/// A receiver is the first argument, and an array arrives as its elements. Arguments must be cheap to repeat.
pub fn apply(name: &str, owner: ir::Scalar, arguments: &[Expr]) -> Option<Applied> {
    if is_foreign(name, owner) {
        return None;
    }
    let from = |table: &[NumberRow]| table.iter().find(|row| row.0 == name).and_then(|row| row.1(owner, arguments));
    let own = match owner {
        ir::Scalar::Bool => from(conversions::BOOL),
        ir::Scalar::F32 | ir::Scalar::F64 => from(floats::ANY_WIDTH).or_else(|| from(floats::ROWS)),
        _ if owner.is_float() => from(floats::ANY_WIDTH).or_else(|| floats::through_f32(name, owner, arguments)),
        _ => from(integers::ROWS).or_else(|| from(bits::ROWS)).or_else(|| overflow::apply(name, owner, arguments)),
    };
    let applied = own.or_else(|| from(conversions::ROWS))?;
    let sources: Vec<&Expr> = arguments.iter().collect();
    Some(applied.map(|value| match value.as_int() {
        Some(constant) if !(OVERFLOWING.contains(&name) && value.is_wrapped()) => {
            Expr::folded(value.scalar(), constant, &sources)
        }
        _ => value,
    }))
}

/// Whether stable Rust has no such method on `owner`, though the tables have a row that would apply. A call by that
/// name then means the method of some trait.
fn is_foreign(name: &str, owner: ir::Scalar) -> bool {
    match name {
        "to_bits" | "from_bits" => !owner.is_float(),
        "signum" | "is_positive" | "is_negative" | "unsigned_abs" => owner.is_integer() && !owner.is_signed(),
        _ => owner.is_signed() && ["div_ceil", "multiple_of", "power_of_two"].iter().any(|end| name.ends_with(end)),
    }
}

impl Applied {
    fn requiring(mut self, holds: Expr, message: &'static str) -> Self {
        if holds.as_bool() != Some(true) {
            self.requires.push((holds, message));
        }
        self
    }

    fn map(self, map: impl Fn(Expr) -> Expr) -> Self {
        let result = match self.result {
            Outcome::One(value) => Outcome::One(map(value)),
            Outcome::Tuple(parts) => Outcome::Tuple(parts.into_iter().map(map).collect()),
            Outcome::Option { is_some, value } => Outcome::Option { is_some: map(is_some), value: map(value) },
            Outcome::Array(parts) => Outcome::Array(parts.into_iter().map(map).collect()),
        };
        Self { result, ..self }
    }
}

impl Outcome {
    /// The scalars of the result, in order.
    pub fn parts(&self) -> Vec<&Expr> {
        match self {
            Self::One(value) => vec![value],
            Self::Tuple(parts) | Self::Array(parts) => parts.iter().collect(),
            Self::Option { is_some, value } => vec![is_some, value],
        }
    }
}

impl From<Outcome> for Applied {
    fn from(result: Outcome) -> Self {
        Self { requires: Vec::new(), result }
    }
}

impl From<Expr> for Applied {
    fn from(value: Expr) -> Self {
        Outcome::One(value).into()
    }
}
