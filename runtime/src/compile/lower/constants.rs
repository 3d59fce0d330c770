//! Literals, and values that rustc evaluated.

use super::builder::Origin;
use super::memory::launch_sized;
use super::value::{Kind, Value, View};
use super::{Flow, Lowering};
use crate::compile::input::{Hole, Ty};
use crate::compile::ir::*;
use warpsmith_syntax::{HoleId, NumberType, TypeName};

/// To copy and compare this many words of a table takes as long as to lower an expression.
const WORDS_IN_A_STEP: usize = 512;
/// NVRTC takes about 500 bytes of memory for each.
const MOST_TABLE_NUMBERS: usize = 2_000_000;

impl Lowering {
    pub(super) fn named_type(&self, name: &TypeName) -> Option<Scalar> {
        match name {
            TypeName::Primitive(suffix) => Scalar::of_suffix(suffix),
            TypeName::Hole(hole) => self.scalar_in(*hole),
        }
    }

    pub(super) fn number(&self, digits: &str, ty: &NumberType, context: Option<Scalar>) -> Expr {
        let is_float = digits.contains(['.', 'e', 'E']);
        let ty = match ty {
            NumberType::Known(name) => self.named_type(name),
            NumberType::Context => context,
            NumberType::Cast(target) => self.named_type(target).filter(|target| target.is_float() == is_float),
        };
        match ty.unwrap_or(if is_float { Scalar::F64 } else { Scalar::I32 }) {
            // Rounding the digits to an `f64` first could round twice.
            Scalar::F32 => Expr::word(Scalar::F32, digits.parse::<f32>().unwrap_or_default().to_bits().into()),
            ty if ty.is_float() => Expr::float(ty, digits.parse().unwrap_or_default()),
            ty => Expr::int(ty, digits.parse().unwrap_or_default()),
        }
    }

    pub(super) fn constant(&mut self, hole: HoleId) -> Flow {
        if let Hole::Value(_, words) = self.hole(hole) {
            self.check_table_size(words.len())?;
            self.spend(words.len() / WORDS_IN_A_STEP)?;
        }
        let value = self.evaluated(hole)?;
        let tables = self
            .kernel
            .constants
            .iter()
            .map(|data| if let Contents::Table(words) = &data.contents { words.len() } else { 0 });
        self.check_table_size(tables.sum()).map(|()| value)
    }

    fn check_table_size(&self, numbers: usize) -> Flow<()> {
        if numbers > MOST_TABLE_NUMBERS {
            return self.refuse_past_limit(format!(
                "this takes the kernel's constant tables to {numbers} numbers, but the limit is {MOST_TABLE_NUMBERS}: \
                 pass the table as a `&[T]` from a `Buffer`"
            ));
        }
        Ok(())
    }

    fn evaluated(&mut self, hole: HoleId) -> Flow {
        match self.hole(hole) {
            Hole::Type(option) => self.zero(option),
            Hole::Static(ty, id) => {
                let ty = self.stored_type(ty.stored())?;
                Ok(self.constant_data("table", ty, Contents::Static(*id)).into())
            }
            Hole::Value(Ty::Ref { to, .. }, words) if matches!(**to, Ty::View { .. }) => {
                let Ty::View { element, .. } = &**to else { unreachable!() };
                let element = self.stored_type(element.stored())?;
                let (&len, words) = words.split_first().expect("a slice's words start with its length");
                let table = self.constant_data("table", element.array(len as usize), Contents::Table(words.to_vec()));
                Ok(self.view(table.into())?.borrowed())
            }
            Hole::Value(ty, words) => {
                let mut words = words.iter().copied();
                self.assemble(ty, &mut |this, ty| match ty {
                    Type::Scalar(_) => Ok(Expr::word(ty.clone(), words.next().unwrap_or(0))),
                    Type::Pointer(..) => this.refuse("on the GPU a constant can be a slice, but cannot hold one"),
                    _ => Ok(this.constant_data(
                        "table",
                        ty.clone(),
                        Contents::Table(words.by_ref().take(ty.word_count()).collect()),
                    )),
                })
            }
            _ => unreachable!("the macro asked for a constant"),
        }
    }

    /// The place of data outside the kernel's function, which all its uses share.
    pub(super) fn constant_data(&mut self, name: &str, ty: Type, contents: Contents) -> Expr {
        let is_same = |known: &&ConstantData| {
            self.kernel.variable(known.var).ty == ty
                && match (&known.contents, &contents) {
                    (Contents::Table(known), Contents::Table(words)) => known == words,
                    (Contents::Static(known), Contents::Static(id)) => known == id,
                    _ => false,
                }
        };
        let var = self.kernel.constants.iter().find(is_same).map(|known| known.var).unwrap_or_else(|| {
            let space = if let Contents::Table(_) = contents { Space::ReadOnly } else { Space::Constant };
            let var = self.variable(name, ty, space, Origin::Named);
            self.kernel.constants.push(ConstantData { var, contents });
            var
        });
        self.kernel.place(var)
    }

    /// What is known to be at a place in a table or in an array literal, if the indices are constant.
    pub(super) fn known_entry(&self, place: &Expr) -> Option<Expr> {
        fn position(place: &Expr) -> Option<usize> {
            match (place.kind(), place.operands().first().map(|base| base.ty())) {
                (ExprKind::Var(..), _) => Some(0),
                (ExprKind::Index(base, index), Some(Type::Array(..))) => {
                    position(base)?.checked_add((index.as_word()? as usize).checked_mul(place.ty().word_count())?)
                }
                (ExprKind::Field(base, field), Some(Type::Struct(layout))) => Some(
                    position(base)? + layout.fields[..*field].iter().map(|field| field.ty.word_count()).sum::<usize>(),
                ),
                _ => None,
            }
        }
        let (ExprKind::Index(..) | ExprKind::Field(..)) = place.kind() else { return None };
        let root = place.root()?;
        if place.space() != Space::ReadOnly {
            let state = Some(&self.builder.states[root.0]).filter(|state| !state.changing)?;
            let is_simple =
                |entry: &&Expr| (entry.as_word().is_some() || entry.as_var().is_some()) && self.is_stable(entry);
            return state.elements.get(position(place)?).filter(is_simple).cloned();
        }
        let Contents::Table(words) = &self.kernel.constants.iter().find(|known| known.var == root)?.contents else {
            return None;
        };
        Some(Expr::word(place.ty().clone(), *words.get(position(place)?)?))
    }

    /// The value whose bits are all 0, with null for its references.
    pub(super) fn zero(&mut self, ty: &Ty) -> Flow {
        self.assemble(ty, &mut |this, ty| {
            let Type::Array(..) = ty else { return Ok(Expr::word(ty.clone(), 0)) };
            let var = this.declare("zeros", ty.clone(), Init::Zero);
            Ok(this.kernel.place(var))
        })
    }

    /// A value of the type `ty`, for which `leaf` gives each scalar, array and pointer in order.
    pub(super) fn assemble(&mut self, ty: &Ty, leaf: &mut dyn FnMut(&mut Self, &Type) -> Flow<Expr>) -> Flow {
        Ok(match ty {
            Ty::Data(Type::Struct(layout)) => {
                let fields = layout.fields.iter().map(|field| self.assemble(&Ty::Data(field.ty.clone()), leaf));
                Value::Record(Kind::of(layout), fields.collect::<Flow<_>>()?)
            }
            Ty::Data(_) | Ty::Array(..) => {
                let stored = self.stored_type(ty.stored())?;
                leaf(self, &stored)?.into()
            }
            Ty::Tuple(parts) => {
                Value::tuple(parts.iter().map(|part| self.assemble(part, leaf)).collect::<Flow<Vec<_>>>()?)
            }
            Ty::Range(end) => Value::Record(
                Kind::Range { inclusive: false },
                vec![self.assemble(end, leaf)?, self.assemble(end, leaf)?],
            ),
            Ty::Option(payload) => Value::option(leaf(self, &Scalar::Bool.into())?, self.assemble(payload, leaf)?),
            Ty::Ref { mutable, to } => {
                let to = match to.stored().filter(|_| *mutable) {
                    Some(stored) => leaf(self, &stored.pointer(Space::Any))?.index(&Expr::usize(0)).into(),
                    None => self.assemble(to, leaf)?,
                };
                Value::reference(to, *mutable).detached()
            }
            Ty::View { element, rank } => {
                let pointer = self.stored_type(element.stored())?.pointer(Space::Any);
                let start = leaf(self, &pointer)?;
                let shape = (0..*rank).map(|_| leaf(self, &Scalar::U64.into())).collect::<Flow<_>>()?;
                launch_sized(View { start, shape })
            }
        })
    }
}
