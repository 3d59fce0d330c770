//! Tables in constant and read-only memory, and the entries that are known while lowering.

use super::{Builder, VariableKind};
use crate::compile::ir::*;
use crate::compile::lower::Flow;

/// The most numbers in a kernel's tables. NVRTC takes about 500 bytes of memory for each number.
const MOST_TABLE_NUMBERS: usize = 2_000_000;

impl Builder {
    /// The place of a table or of constant memory. Equal contents share one variable.
    pub fn constant_data(&mut self, name: &str, ty: Type, contents: ConstantContents) -> Expr {
        let is_same = |known: &&ConstantData| {
            self.kernel.variable(known.var).ty == ty
                && match (&known.contents, &contents) {
                    (ConstantContents::Table(known), ConstantContents::Table(words)) => known == words,
                    (ConstantContents::Static(known), ConstantContents::Static(id)) => known == id,
                    _ => false,
                }
        };
        let var = self.kernel.constants.iter().find(is_same).map(|known| known.var).unwrap_or_else(|| {
            let space = if let ConstantContents::Table(_) = contents { Space::ReadOnly } else { Space::Constant };
            let var = self.variable(name, ty, space, VariableKind::Named);
            self.kernel.constants.push(ConstantData { var, contents });
            var
        });
        self.kernel.place(var)
    }

    pub fn check_table_size(&self, numbers: usize) -> Flow<()> {
        if numbers > MOST_TABLE_NUMBERS {
            return self.refuse_past_limit(format!(
                "this takes the kernel's constant tables to {numbers} numbers, but the limit is {MOST_TABLE_NUMBERS}: \
                 pass the table as a `&[T]` from a `Buffer`"
            ));
        }
        Ok(())
    }

    /// The value at `place`, if that lies at constant indices in a table or in an array literal that never changes.
    pub fn known_entry(&self, place: &Expr) -> Option<Expr> {
        fn position(place: &Expr) -> Option<usize> {
            match (place.kind(), place.operands().first().map(|base| base.ty())) {
                (ExprKind::Var(..), _) => Some(0),
                (ExprKind::Index { base, index }, Some(Type::Array(..))) => {
                    position(base)?.checked_add((index.as_word()? as usize).checked_mul(place.ty().word_count())?)
                }
                (ExprKind::Field { base, position: field }, Some(Type::Struct(layout))) => Some(
                    position(base)? + layout.fields[..*field].iter().map(|field| field.ty.word_count()).sum::<usize>(),
                ),
                _ => None,
            }
        }
        let (ExprKind::Index { .. } | ExprKind::Field { .. }) = place.kind() else { return None };
        let root = place.root()?;
        if place.space() != Space::ReadOnly {
            let state = Some(&self.states[root.0]).filter(|state| !state.changing)?;
            let is_simple =
                |entry: &&Expr| (entry.as_word().is_some() || entry.as_var().is_some()) && self.is_stable(entry);
            return state.elements.get(position(place)?).filter(is_simple).cloned();
        }
        let ConstantContents::Table(words) = &self.kernel.constants.iter().find(|known| known.var == root)?.contents
        else {
            return None;
        };
        Some(Expr::word(place.ty().clone(), *words.get(position(place)?)?))
    }

    /// How many numbers the tables so far hold together.
    pub fn table_numbers(&self) -> usize {
        let numbers =
            |data: &ConstantData| if let ConstantContents::Table(words) = &data.contents { words.len() } else { 0 };
        self.kernel.constants.iter().map(numbers).sum()
    }
}
