//! Loops. A loop that could be long counts its rounds and leaves after a few.

use super::Context::Open;
use super::Generator;
use super::patterns::Mode;
use super::places::{Place, mut_suffix};
use super::scope::{Access, Target, Variable};
use super::style::Style;
use super::types::{Ty, U8, USIZE};

impl Generator {
    pub(super) fn any_loop(&mut self, depth: usize) -> Option<String> {
        self.pinned(|this| this.loop_of_any_kind(depth))
    }

    /// A loop of two to five rounds around the statements that `write` gives.
    pub(super) fn short_loop(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let (label, round, more) = (self.fresh("'l"), self.fresh("round"), self.expr(&U8, Open, 0));
        let body = self.within(Target::Loop { label: label.clone(), value: None }, |this| {
            this.pinned(|this| {
                this.scoped(|this| {
                    let since = this.variables.len();
                    this.declare(Variable::new(&round, U8, Access::Read));
                    format!("{} {}", write(this), this.observe_since(since + 1))
                })
            })
        });
        format!("{label}: for {round} in 0..2 + {more} % 4 {{ {body} }}")
    }

    fn loop_of_any_kind(&mut self, depth: usize) -> Option<String> {
        let (label, since) = (self.fresh("'l"), self.variables.len());
        let target = Target::Loop { label: label.clone(), value: None };
        let body = |this: &mut Self| this.within(target.clone(), |this| this.body_about(since, depth));
        let fuel = self.fresh("fuel");
        let fuelled = |head: String, body: String| {
            format!("let mut {fuel} = 0u8; {label}: {head} {{ {fuel} += 1u8; if {fuel} > 5u8 {{ break; }} {body} }}")
        };
        self.scoped(|this| match this.random.below(10) {
            0 if this.random.one_in(2) => {
                let ty = this.variable_type(1);
                let value = this.within(Target::Condition, |this| this.expr(&ty, Open, depth + 1));
                let head = format!("while let {} = {value}", this.pattern(&ty, Mode::Value, true));
                Some(fuelled(head, body(this)))
            }
            0 | 1 => {
                let condition = this.within(Target::Condition, |this| this.expr(&Ty::Bool, Open, depth + 1));
                Some(fuelled(format!("while {condition}"), body(this)))
            }
            2..=6 => {
                let ty = this.int_type();
                let is_short = this.random.one_in(2);
                let range = match ty {
                    Ty::Int(int) if !is_short && this.favours(Style::Long, 1) => this.long_iterator(int, depth),
                    _ => this.range(&ty, is_short, depth),
                };
                let head = format!("for {} in {range}", this.binding(&ty, since));
                Some(if is_short { format!("{label}: {head} {}", body(this)) } else { fuelled(head, body(this)) })
            }
            // The loop has a copy of the array, so its body may change the original.
            7 if this.random.one_in(2) => {
                let array = this.place(Access::Write, depth, &|ty| matches!(ty, Ty::Array(..)))?;
                let pattern = this.pattern(array.ty.element()?, Mode::Value, false);
                let is_in_sight = this.usable(Access::Write).contains(&array.root);
                let change = this.within(target.clone(), |this| is_in_sight.then(|| this.change(array.root, 1))?);
                Some(format!(
                    "{label}: for {pattern} in {} {{ {} {} }}",
                    array.text,
                    change.unwrap_or_default(),
                    body(this)
                ))
            }
            _ => {
                let access = this.random.pick(&[Access::Read, Access::Write]);
                let sequence = this.sequence(access, depth, &|_| true)?;
                let left = if access == Access::Write { Access::None } else { Access::Read };
                this.borrowing(sequence.root, left, |this| {
                    let head = this.iterator(&sequence, access, depth)?;
                    Some(format!("{label}: for {head} {}", body(this)))
                })
            }
        })
    }

    pub(super) fn range(&mut self, ty: &Ty, is_short: bool, depth: usize) -> String {
        let dots = self.random.word_of(".. ..=");
        let mut range = match self.random.below(4) {
            _ if !is_short => format!("({}{dots}{})", self.expr(ty, Open, depth), self.expr(ty, Open, depth)),
            0 => format!("({ty}::MAX - 3{dots}{ty}::MAX)"),
            1 => format!("({ty}::MIN{dots}{ty}::MIN + 4)"),
            2 => format!("(0{dots}{} % 5)", self.expr(ty, Open, depth)),
            _ => format!("(1{ty}{dots}4)"),
        };
        for _ in 0..self.random.below(3) {
            range += match self.random.below(4) {
                0 | 1 => ".rev()",
                // Nothing follows `step_by`, since `rev` would then need `ExactSizeIterator`, which wide ranges lack.
                2 => return format!("{range}.step_by({})", 1 + self.random.below(3)),
                _ => return format!("{range}.step_by({})", self.divisor(&USIZE, depth)),
            };
        }
        range
    }

    /// The `pattern in iterator` of a `for` loop over a sequence. Also declares the pattern's variables.
    fn iterator(&mut self, Place { text, ty, .. }: &Place, access: Access, depth: usize) -> Option<String> {
        let (element, since) = (ty.element()?.clone(), self.variables.len());
        let suffix = mut_suffix(access);
        let name = self.fresh("e");
        let (mut iterator, variable) = if self.random.one_in(5) {
            let chunks = format!("{text}.chunks_exact{suffix}({})", 1 + self.random.below(3));
            (chunks, Variable::new(&name, Ty::Slice(Box::new(element)), access))
        } else {
            (format!("{text}.iter{suffix}()"), Variable::behind_reference(&name, element, access))
        };
        let mut pattern = name;
        let mut zipped = (self.random.one_in(3)).then(|| self.range(&USIZE, true, depth));
        self.declare(variable);
        for _ in 0..self.random.below(3) {
            match (zipped.take(), self.random.one_in(2)) {
                (Some(range), _) => {
                    return Some(format!("({pattern}, {}) in {iterator}.zip({range})", self.binding(&USIZE, since)));
                }
                (None, true) => iterator += ".rev()",
                (None, false) => {
                    iterator += ".enumerate()";
                    pattern = format!("({}, {pattern})", self.binding(&USIZE, since));
                }
            }
        }
        Some(format!("{pattern} in {iterator}"))
    }
}
