//! Chains of iterator adaptors, and what consumes them.

use super::Context::{Fixes, Open};
use super::Generator;
use super::scope::Access;
use super::types::{Ty, USIZE};

impl Generator {
    /// An iterator chain that ends in a consumer such as `sum`, and gives a `ty`, which is a number or a `bool`.
    pub(super) fn chain(&mut self, ty: &Ty, depth: usize) -> String {
        let sequence = self.sequence(Access::Read, depth, &Ty::is_number).filter(|_| !self.random.one_in(3));
        let Some((sequence, element)) = sequence.and_then(|place| place.ty.element().cloned().map(|ty| (place, ty)))
        else {
            let element = self.int_type();
            let range = self.range(&element, true, depth);
            return self.consumed(range, element, ty, depth);
        };
        self.borrowing(sequence.root, Access::Read, |this| {
            let (mut source, size) = (sequence.text, 1 + this.random.below(3));
            if this.random.one_in(4) {
                source += &format!(".{}({size}).map(|part| fold(part))", this.random.word_of("windows chunks"));
                return this.consumed(source, element, ty, depth);
            }
            source += ".iter().copied()";
            source += &this.counting_adaptors("rev skip take step_by", depth);
            this.consumed(source, element, ty, depth)
        })
    }

    /// Up to two of the adaptors in `names`, which take no closure.
    fn counting_adaptors(&mut self, names: &'static str, depth: usize) -> String {
        let adaptors = (0..self.random.below(3)).map(|_| match self.random.word_of(names) {
            "rev" => ".rev()".into(),
            "step_by" => format!(".step_by({})", 1 + self.random.below(3)),
            adaptor => format!(".{adaptor}({} % 4)", self.without_writes(|this| this.expr(&USIZE, Open, depth))),
        });
        adaptors.collect()
    }

    /// Ends `chain` with a consumer that gives a `ty`. Only the last closure may capture variables, since all closures
    /// of a chain are alive at once and their borrows could conflict.
    pub(super) fn consumed(&mut self, mut chain: String, element: Ty, ty: &Ty, depth: usize) -> String {
        if self.random.one_in(3) {
            let (parameter, test) = self.sealed(|this| this.inline_closure(Some(&element), &Ty::Bool, depth + 1));
            let adaptor = self.random.word_of("filter take_while skip_while");
            chain += &format!(".{adaptor}(|item| {{ let {parameter} = *item; {test} }})");
            chain += &self.counting_adaptors("skip take step_by", depth);
        }
        let (first, choice) = (self.sealed(|this| this.expr(ty, Fixes, 0)), self.random.below(5));
        let is_search = *ty == Ty::Bool || (*ty == USIZE && choice < 3);
        let (parameter, body) = self.inline_closure(Some(&element), if is_search { &Ty::Bool } else { ty }, depth + 1);
        let closure = format!("|{parameter}| {body}");
        match (ty, choice) {
            (Ty::Bool, _) => format!("{chain}.{}({closure})", self.random.word_of("any all")),
            (_, 0) if is_search => format!("{chain}.map({closure}).filter(|holds| *holds).count()"),
            _ if is_search => format!("{chain}.position({closure}).unwrap_or({first})"),
            (_, 0 | 1) => format!("{chain}.map({closure}).{}::<{ty}>()", self.random.word_of("sum product")),
            (Ty::Int(_), 2) if self.random.one_in(2) => {
                let choose = self.random.word_of("min_by_key(|v|v%3) max_by_key(|v|v%3) min_by(|a,b|b.cmp(a)) nth(1)");
                format!("{chain}.map({closure}).{choose}.unwrap_or({first})")
            }
            (Ty::Int(_), 2 | 3) => {
                format!("{chain}.map({closure}).{}().unwrap_or({first})", self.random.word_of("min max"))
            }
            _ => format!(
                "{chain}.map({closure}).enumerate().fold({ty}::MAX, |so_far, (i, item)| item - so_far + i as {ty})"
            ),
        }
    }
}
