//! The methods of `Option`.

use super::Context::{Fixes, Open};
use super::Generator;
use super::scope::Access;
use super::types::{Ty, USIZE};

impl Generator {
    pub(super) fn unwrapped(&mut self, ty: &Ty, depth: usize) -> String {
        if !ty.is_assignable() {
            return format!("Some({}).unwrap()", self.expr(ty, Open, depth));
        }
        let option = self.expr(&ty.optional(), Open, depth);
        match self.random.below(12) {
            0 => format!("{option}.unwrap()"),
            1 | 2 => format!("{option}.unwrap_or_else(|| {})", self.inline_closure(None, ty, depth).1),
            3 | 4 => {
                let (otherwise, (name, value)) = (self.expr(ty, Open, depth), self.inline_closure(Some(ty), ty, depth));
                format!("{option}.map_or({otherwise}, |{name}| {value})")
            }
            _ => format!("{option}.unwrap_or({})", self.expr(ty, Fixes, depth)),
        }
    }

    pub(super) fn option(&mut self, payload: &Ty, depth: usize) -> Option<String> {
        let option = |this: &mut Self| this.expr(&payload.optional(), Open, depth);
        Some(match (self.random.below(11), payload) {
            (0, _) => format!("{}.then_some({})", self.expr(&Ty::Bool, Open, depth), self.expr(payload, Open, depth)),
            (1, _) => {
                let condition = self.expr(&Ty::Bool, Open, depth);
                format!("{condition}.then(|| {})", self.inline_closure(None, payload, depth).1)
            }
            (2, _) => format!("{}.or({})", option(self), option(self)),
            (3, _) => {
                let (option, (name, value)) = (option(self), self.inline_closure(Some(payload), payload, depth));
                format!("{option}.map(|{name}| {value})")
            }
            (4, _) => {
                let (option, (name, value)) =
                    (option(self), self.inline_closure(Some(payload), &payload.optional(), depth));
                format!("{option}.and_then(|{name}| {value})")
            }
            (5, _) if payload.is_copy() => {
                let (option, (name, test)) = (option(self), self.inline_closure(Some(payload), &Ty::Bool, depth));
                format!("{option}.filter(|item| {{ let {name} = *item; {test} }})")
            }
            (5, _) => format!("{}.filter(|_| {})", option(self), self.inline_closure(None, &Ty::Bool, depth).1),
            (6, _) => {
                let sequence = self.sequence(Access::Read, depth, &|element| element == payload)?;
                let index = self.borrowing(sequence.root, Access::Read, |this| this.expr(&USIZE, Open, depth));
                let call = self.random.pick(&["first()".into(), "last()".into(), format!("get({index})")]);
                format!("{}.{call}.copied()", sequence.text)
            }
            (_, Ty::Int(_)) => {
                let method = self.random.word_of("add sub mul div rem div_euclid");
                format!("{}.checked_{method}({})", self.expr(payload, Open, depth), self.expr(payload, Fixes, depth))
            }
            _ => return None,
        })
    }
}
