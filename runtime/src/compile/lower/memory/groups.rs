//! Groups of slices. No C array holds them, so an index that is no constant chooses among their pointers and lengths.

use super::MemoryModel;
use super::storage::pointer_into;
use crate::compile::ir::{BinaryOp, Expr, Space};
use crate::compile::lower::builder::out_of_bounds;
use crate::compile::lower::value::{Value, View};
use crate::compile::lower::{Flow, Stop};

/// `choices[position]`, where `position` is in bounds.
pub fn picked(choices: &[Expr], position: &Expr) -> Expr {
    let (last, others) = choices.split_last().expect("a position that is in bounds has a choice");
    let is_at = |number| position.binary(BinaryOp::Eq, &Expr::usize(number));
    others.iter().enumerate().rfold(last.clone(), |later, (number, choice)| is_at(number).select(choice, &later))
}

impl MemoryModel {
    /// `slices[index]`, with its check.
    pub(super) fn checked_member(&mut self, slices: &[Value], index: &Expr) -> Flow {
        let (index, len) = (self.builder.frozen_as("index", index.clone()), Expr::usize(slices.len()));
        let holds = index.binary(BinaryOp::Lt, &len);
        self.builder.require(holds, "the index into a group", vec![len, index.clone()], out_of_bounds())?;
        self.member(slices, &index)
    }

    /// `slices[index]`, where `index` is in bounds.
    pub fn member(&mut self, slices: &[Value], index: &Expr) -> Flow {
        if let Some(known) = index.as_word() {
            return slices.get(known as usize).cloned().ok_or(Stop::Diverged);
        }
        let Some(Value::Ref(first)) = slices.first() else { return Err(Stop::Diverged) };
        self.builder.spend(slices.len())?;
        let views = slices.iter().map(|slice| self.view(slice.clone())).collect::<Flow<Vec<_>>>()?;
        let common = views.iter().map(|view| view.start.space()).reduce(|a, b| if a == b { a } else { Space::Any });
        let (starts, lens): (Vec<_>, Vec<_>) = views
            .iter()
            .map(|view| (pointer_into(view.start.clone(), common.unwrap_or(Space::Any)), view.len()))
            .unzip();
        let start = self.builder.temporary("member", picked(&starts, index));
        let len = self.builder.frozen_as("member_len", picked(&lens, index));
        Ok(Value::reference(Value::View(View::slice(start, len)), first.mutable))
    }
}
