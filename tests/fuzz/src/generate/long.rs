//! Arrays, matches and chains of `else if` that are long enough for lowering to treat them in another way.

use super::Context::{Fixes, Open};
use super::Generator;
use super::matching::Subject;
use super::patterns::Mode;
use super::scope::Access;
use super::types::{Ty, U8, USIZE};

/// Lowering unrolls arrays, and nests branches, up to this length.
const THRESHOLD: usize = 16;

impl Generator {
    pub(super) fn long_array_type(&mut self) -> Ty {
        let element = if self.random.one_in(5) { self.type_with_parts(1) } else { self.number_type() };
        element.array(THRESHOLD + self.random.pick(&[0, 1, 1, 1, 24]))
    }

    pub(super) fn long_array(&mut self, element: &Ty, len: usize, depth: usize) -> String {
        if self.random.one_in(3) {
            return format!("[{}; {len}]", self.expr(element, Open, depth));
        }
        let (name, ty) = (self.fresh("long"), element.array(len));
        let (parameter, mut value) = self.inline_closure(Some(&USIZE), element, depth);
        if element.is_number() {
            value = format!("{{ let at = {} as {element}; at + {value} }}", parameter.trim_start_matches("mut "));
        }
        format!("({{ let {name}: {ty} = core::array::from_fn(|{parameter}: usize| {value}); {name} }})")
    }

    pub(super) fn long_statement(&mut self, depth: usize) -> Option<String> {
        let ty = match self.random.below(8) {
            0 => return Some(self.long_branches(|this| this.short_body())),
            1 => self.long_array_type(),
            2 | 3 => Ty::Bool,
            _ => self.int_type(),
        };
        let value = self.pinned(|this| this.long_expr(&ty, depth))?;
        Some(format!("let {} = {value};", self.binding(&ty, self.variables.len())))
    }

    /// A block that is short enough to stand in each branch of a long chain.
    fn short_body(&mut self) -> String {
        match self.random.below(12) {
            0 => self.body(1),
            1 if !self.targets.is_empty() => format!("{{ {}; }}", self.jump(0)),
            _ => format!("{{ {} }}", self.tick()),
        }
    }

    pub(super) fn long_expr(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        Some(match (self.random.below(8), ty) {
            (0, _) if self.random.one_in(2) => {
                let value = |this: &mut Self| {
                    let depth = usize::from(this.random.one_in(8));
                    format!("{{ {} }}", this.expr(ty, Open, depth))
                };
                format!("({})", self.long_branches(value))
            }
            (1..=4, Ty::Bool) => self.range_test(depth),
            (_, Ty::Bool) => self.long_comparison(depth),
            (_, Ty::Int(int)) => self.range_query(*int, depth),
            (_, Ty::Array(element, len)) => {
                let from = self.value_type(0);
                let source = self.expr(&from.array(*len), Open, depth);
                let (parameter, body) = self.inline_closure(Some(&from), element, depth + 1);
                format!("{source}.map(|{parameter}| {body})")
            }
            _ => return None,
        })
    }

    /// An expression that compares a long array with a copy of it, after up to two changes to the copy.
    fn long_comparison(&mut self, depth: usize) -> String {
        self.scoped(|this| {
            let (ty, [first, second]) = (this.long_array_type(), ["long", "twin"].map(|stem| this.fresh(stem)));
            let mut text =
                format!("let {first}: {ty} = {}; let mut {second} = {first}; ", this.expr(&ty, Fixes, depth));
            this.declare(super::Variable::new(&second, ty.clone(), Access::Write));
            text.extend((0..this.random.below(3)).filter_map(|_| this.change(this.variables.len() - 1, 1)));
            // `Pair` and `Kind` do not implement `PartialOrd`.
            let is_ordered = !ty.to_string().contains(['P', 'K']);
            let operator = this.random.word_of(if is_ordered { "== != < <= > >=" } else { "== !=" });
            let (before, after) = this.random.pick(&[("", ""), ("", ""), ("Some(", ")"), ("(1u8, ", ")")]);
            format!("({{ {text} {before}{first}{after} {operator} {before}{second}{after} }})")
        })
    }

    /// A `match` or a chain of `else if`s with more than `THRESHOLD` branches. `block` generates the body of each.
    fn long_branches(&mut self, mut block: impl FnMut(&mut Self) -> String) -> String {
        let (count, key) = (THRESHOLD + 1 + self.random.below(4), self.fresh("key"));
        let (start, mut number) = (self.expr(&U8, Open, 1), 0);
        let mut pattern = |this: &mut Self| {
            number += 1;
            match this.random.below(8) {
                0 => format!("{number} | {}", this.random.below(count)),
                1 => format!("{number}..={}", number + 2),
                2 => format!("{} @ {number}", this.binding(&U8, this.variables.len())),
                _ => number.to_string(),
            }
        };
        let branches = if self.random.one_in(2) {
            self.match_with(&Subject { text: key.clone(), ty: U8, mode: Mode::Value }, count, 0, pattern, block)
        } else {
            let links = self.branches(count, |this, position| match this.random.below(5) {
                _ if position + 1 == count => block(this),
                0 => format!("if let {} = {key} {}", pattern(this), block(this)),
                1 => {
                    let pattern = pattern(this);
                    format!("if let {pattern} = {key} && {} {}", this.expr(&Ty::Bool, Open, 0), block(this))
                }
                _ => format!("if {{ {}{key} == {position} }} {}", this.tick(), block(this)),
            });
            links.join(" else ")
        };
        format!("{{ let {key} = {start} % {}; {branches} }}", count + 1)
    }
}
