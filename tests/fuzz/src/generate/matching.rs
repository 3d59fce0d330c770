//! `match`, `if let` and `let else`, on values and on what is borrowed.

use super::Context::Open;
use super::Generator;
use super::patterns::Mode;
use super::scope::{Access, Target};
use super::style::Style;
use super::types::Ty;

/// The value or the place that patterns are matched against.
pub struct Subject {
    pub text: String,
    pub ty: Ty,
    pub mode: Mode,
}

impl Generator {
    /// Chooses a subject and passes it to `write`. If the subject is a place, it counts as borrowed while `write` runs.
    pub(super) fn on_subject(&mut self, depth: usize, write: impl FnOnce(&mut Self, &Subject) -> String) -> String {
        let borrows = self.favours(Style::Borrows, 1) || self.favours(Style::Owners, 4);
        if borrows && !self.random.one_in(5) {
            return self.on_borrowed_subject(depth, write);
        }
        let ty = self.variable_type(1);
        let text = self.expr(&ty, Open, depth);
        write(self, &Subject { text, ty, mode: Mode::Value })
    }

    fn on_borrowed_subject(&mut self, depth: usize, write: impl FnOnce(&mut Self, &Subject) -> String) -> String {
        let (prefix, mode) = self.random.pick(&[
            ("", Mode::Ref),
            ("", Mode::Ref),
            ("&mut ", Mode::Unique),
            ("&", Mode::Shared),
            ("&mut ", Mode::Unique),
            ("&mut ", Mode::Unique),
        ]);
        let (access, left) =
            if mode == Mode::Unique { (Access::Write, Access::None) } else { (Access::Read, Access::Read) };
        let is_joint = self.is_joint;
        let wanted = |ty: &Ty| ty.has_parts() && (!is_joint || ty.has_tile());
        if let Some(place) = self.place(access, depth, &wanted).filter(|_| !self.random.one_in(8)) {
            let subject = Subject { text: format!("{prefix}{}", place.text), ty: place.ty, mode };
            return self.borrowing(place.root, left, |this| write(this, &subject));
        }
        let ty = if is_joint { self.variable_type(1).optional() } else { self.type_with_parts(2) };
        let text = format!("{prefix}({{ {} }})", self.expr(&ty, Open, depth));
        write(self, &Subject { text, ty, mode })
    }

    /// A statement that tries patterns on `subject`.
    pub(super) fn take_apart(&mut self, subject: &Subject, depth: usize) -> String {
        let (Subject { text, ty, mode }, since) = (subject, self.variables.len());
        let body = |this: &mut Self| this.body_about(since, depth);
        match self.random.below(6) {
            0 => self.scoped(|this| format!("{{ let ({}) = {text}; {} }}", this.pattern(ty, *mode, false), body(this))),
            1 => self.scoped(|this| {
                let leave = this.jump(depth);
                format!("{{ let ({}) = {text} else {{ {leave}; }}; {} }}", this.pattern(ty, *mode, true), body(this))
            }),
            2 | 3 => {
                let count = 1 + self.random.below(2);
                let branches = self.branches(count, |this, branch| match branch {
                    0 => format!("if {} {}", this.let_chain(subject, depth), body(this)),
                    _ => this.body(depth),
                });
                branches.join(" else ")
            }
            _ => self.match_on(subject, depth, body),
        }
    }

    /// The condition `let pattern = subject`, sometimes followed by `&&` and another condition.
    pub(super) fn let_chain(&mut self, Subject { text, ty, mode }: &Subject, depth: usize) -> String {
        let condition = format!("let {} = {text}", self.pattern(ty, *mode, true));
        if self.random.one_in(2) {
            condition
        } else {
            format!("{condition} && {}", self.expr(&Ty::Bool, Open, depth + 1))
        }
    }

    pub(super) fn match_on(&mut self, subject: &Subject, depth: usize, arm: impl FnMut(&mut Self) -> String) -> String {
        let count = 2 + self.random.below(2);
        self.match_with(subject, count, depth, |this| this.pattern(&subject.ty, subject.mode, true), arm)
    }

    /// A `match` of `count` arms, of which the last is `_`.
    pub(super) fn match_with(
        &mut self,
        subject: &Subject,
        count: usize,
        depth: usize,
        mut pattern: impl FnMut(&mut Self) -> String,
        mut arm: impl FnMut(&mut Self) -> String,
    ) -> String {
        let arms = self.branches(count, |this, position| {
            let mut head = if position + 1 < count { pattern(this) } else { return format!("_ => {}", arm(this)) };
            if this.random.one_in(3) || (head.contains('|') && this.random.one_in(2)) {
                let guard = |this: &mut Self| this.without_writes(|this| this.expr(&Ty::Bool, Open, depth.max(1)));
                head += &format!(" if {{ {}{} }}", this.tick(), this.within(Target::Condition, guard));
            }
            format!("{head} => {}", arm(this))
        });
        format!("match {} {{ {} }}", subject.text, arms.join(", "))
    }
}
