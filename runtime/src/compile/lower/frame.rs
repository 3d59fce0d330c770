//! One call of a function or a closure: its variables, its jump targets, and the holes that rustc filled in its syntax.

use super::memory::{Exit, JoinId};
use super::value::{RecordKind, Value};
use crate::compile::input::{Callee, Description, Hole, RustType};
use crate::compile::ir::{self, Scalar};
use rustc_hash::FxHashMap;
use std::any::TypeId;
use std::rc::Rc;
use warpsmith_syntax::{Expr, HoleId, LocalId, NumberType, TypeName};

/// A function with its generics and its specialised values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Specialization {
    pub function: TypeId,
    /// The word of each `#[specialize]` argument.
    pub words: Vec<u64>,
}

/// The functions whose text encloses or calls some code, outermost first. A function that only runs a closure is not among
/// the callers of that closure's body, so the body may call the function again.
pub type Callers = Rc<[&'static Description]>;

pub struct Frame {
    pub description: &'static Description,
    pub specialization: Specialization,
    pub locals: FxHashMap<LocalId, Local>,
    /// The loops and labelled blocks around this point.
    pub targets: Vec<Exit>,
    /// Where `return` goes. `None` in the kernel itself, where `return` ends the thread.
    pub exit: Option<Exit>,
}

#[derive(Clone)]
pub enum Local {
    Bound(Value),
    /// A variable that was declared without a value. Its first assignment gives it a type.
    Late(JoinId),
}

impl Frame {
    pub fn new(description: &'static Description, specialized: Vec<u64>, exit: Option<Exit>) -> Self {
        let specialization = Specialization { function: description.id, words: specialized };
        Self { description, specialization, locals: FxHashMap::default(), targets: Vec::new(), exit }
    }

    pub fn hole(&self, hole: HoleId) -> &'static Hole {
        &self.description.holes[hole.0]
    }

    pub fn type_in(&self, hole: HoleId) -> &'static RustType {
        let Hole::Type(ty) = self.hole(hole) else { unreachable!("the macro asked for a type") };
        ty
    }

    pub fn scalar_in(&self, hole: HoleId) -> Option<Scalar> {
        self.type_in(hole).stored()?.as_scalar()
    }

    pub fn length_in(&self, hole: HoleId) -> usize {
        let RustType::Array(_, len) = self.type_in(hole) else { unreachable!("rustc saw an array") };
        *len
    }

    /// The type that the user wrote, or `None` if there is none or device code cannot describe it.
    pub fn declared_type(&self, hole: Option<HoleId>) -> Option<&'static RustType> {
        let Hole::Declared(ty) = self.hole(hole?) else { unreachable!("the macro asked for a declared type") };
        ty.as_ref()
    }

    pub fn callee_in(&self, hole: HoleId) -> Option<&'static Callee> {
        let Hole::Callee(callee) = self.hole(hole) else { unreachable!("the macro asked for a callee") };
        callee.as_ref()
    }

    /// The position of the field `name`, if this record has it and the current module may see it. If the field is
    /// private, rustc looks for another of that name through `Deref`.
    pub fn position_of_field(&self, kind: &RecordKind, name: &str) -> Option<usize> {
        let module = self.description.module;
        let is_shown = |&position: &usize| match kind {
            RecordKind::Named(layout) => layout.definition.is_none_or(|it| it.shows_field(position, module)),
            RecordKind::Device(ty) => ir::is_visible(ty.parts[position].visibility, ty.module, module),
            _ => true,
        };
        kind.position_of(name).filter(is_shown)
    }

    pub fn local_of(&self, expr: &Expr) -> Option<LocalId> {
        match expr {
            Expr::Local(local) => Some(*local),
            Expr::Resolved(hole) => Some(*if let Hole::Local(local) = self.hole(*hole) { local } else { return None }),
            _ => None,
        }
    }

    pub fn named_type(&self, name: &TypeName) -> Option<Scalar> {
        match name {
            TypeName::Primitive(suffix) => Scalar::of_suffix(suffix),
            TypeName::Hole(hole) => self.scalar_in(*hole),
        }
    }

    pub fn number(&self, digits: &str, ty: &NumberType, context: Option<Scalar>) -> ir::Expr {
        let is_float = digits.contains(['.', 'e', 'E']);
        let ty = match ty {
            NumberType::Known(name) => self.named_type(name),
            NumberType::Context => context,
            NumberType::Cast(target) => self.named_type(target).filter(|target| target.is_float() == is_float),
        };
        match ty.unwrap_or(if is_float { Scalar::F64 } else { Scalar::I32 }) {
            // Rounding the digits to an `f64` first could round twice.
            Scalar::F32 => ir::Expr::word(Scalar::F32, digits.parse::<f32>().unwrap_or_default().to_bits().into()),
            ty if ty.is_float() => ir::Expr::float(ty, digits.parse().unwrap_or_default()),
            ty => ir::Expr::int(ty, digits.parse().unwrap_or_default()),
        }
    }
}
