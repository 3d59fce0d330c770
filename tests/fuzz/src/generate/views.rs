//! Structs of views, and casts.

use super::Context::{Fixes, Open};
use super::Generator;
use super::places::{Place, mut_suffix};
use super::scope::{Access, Variable};
use super::types::{Ty, USIZE};

impl Generator {
    /// A block that uses a sequence of integers as one of narrower integers.
    pub(super) fn through_cast(&mut self, depth: usize) -> Option<String> {
        let access = self.random.pick(&[Access::Read, Access::Write, Access::Write]);
        let Place { text, ty, root } = self.sequence(access, depth, &|element| matches!(element, Ty::Int(_)))?;
        let (Some(Ty::Int(from)), Ty::Int(to)) = (ty.element(), self.int_type()) else { return None };
        (to.bits <= from.bits).then_some(())?;
        let (name, left) = (self.fresh("cast"), if access == Access::Write { Access::None } else { Access::Read });
        let body = self.borrowing(root, left, |this| {
            this.scoped(|this| {
                this.declare(Variable::new(&name, Ty::Int(to).slice(), access));
                this.body_about(this.variables.len() - 1, depth)
            })
        });
        Some(format!("{{ let {name} = {text}.cast{}::<{}>(); {body} }}", mut_suffix(access), to.name))
    }

    /// A block that changes a sequence of numbers through a `Frame` of the library.
    pub(super) fn through_view(&mut self, depth: usize) -> Option<String> {
        let Place { text, ty, root } = self.sequence(Access::Write, depth, &Ty::is_number)?.as_slice();
        let (element, frame, all) = (ty.element()?.clone(), self.fresh("frame"), self.fresh("all"));
        let view = self.random.pick(&[
            "@[..len / 2 * 2].view_mut([len / 2, 2])",
            "@[len % 2..].view_mut([2, len / 2])",
            "@.view_mut([1, len])",
            "@.view_strided_mut([2, len / 2], [1, 2])",
            "@.view_strided_mut([len.div_ceil(3), 1], [3, 0])",
            "@.view_strided_mut([2, len.div_ceil(2)], [1, 2])",
        ]);
        let steps: String = self.borrowing(root, Access::None, |this| {
            (0..2 + this.random.below(3)).map(|_| this.frame_step(&frame, &element, depth)).collect()
        });
        let (view, turns) = (
            view.replace('@', &all),
            if self.in_run { format!("hash ^= {frame}.turns as u64;") } else { String::new() },
        );
        Some(format!(
            "{{ let {all} = &mut {text}; let len = {all}.len(); let mut {frame} = Frame {{ view: {view}, turns: 0 }}; {steps} {turns} }}"
        ))
    }

    fn frame_step(&mut self, frame: &str, element: &Ty, depth: usize) -> String {
        let shape = self.fresh("shape");
        let [row, col] = [0, 1].map(|axis| self.index(&format!("{shape}[{axis}]"), depth));
        let step = match self.random.below(8) {
            0 => format!("if {} {{ {frame} = {frame}.turned(); }}", self.expr(&Ty::Bool, Open, depth)),
            1 => format!("{frame}.view = {frame}.view.permuted([1, 0]);"),
            2 => {
                let axis = format!("{} % 2", self.expr(&USIZE, Open, depth));
                let range = self
                    .random
                    .pick(&["@ / 2..@", "0..@.div_ceil(2)", "1..@", "0..1"])
                    .replace('@', &format!("{shape}[axis]"));
                format!("let axis = {axis}; {frame}.view = {frame}.view.narrow(axis, {range});")
            }
            3 | 4 => {
                let (parameter, body) = self.inline_closure(Some(element), element, depth + 1);
                format!("{frame}.sweep(|{parameter}| {body});")
            }
            5 => format!("{frame}[({col}, {row})] += {};", self.expr(element, Fixes, depth)),
            _ => self.scoped(|this| {
                let name = this.fresh("cell");
                this.declare(Variable::behind_reference(&name, element.clone(), Access::Write));
                format!(
                    "let {name} = &mut {frame}.view[[{row}, {col}]]; {}",
                    this.body_about(this.variables.len() - 1, depth)
                )
            }),
        };
        format!("{{ let {shape} = {frame}.view.shape(); {step} }} ")
    }
}
