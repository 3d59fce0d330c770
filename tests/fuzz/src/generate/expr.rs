//! Expressions of any type. Each is a single term or stands in parentheses, so that it can stand anywhere.

use super::Context::{self, Fixes, Open};
use super::scope::{Access, Target};
use super::types::{I32, Ty, U8};
use super::{Generator, Style};

impl Generator {
    /// An expression of the type `ty`. It may move variables only if `ty` is not `Copy`. Tracking moves needs operands
    /// to be generated in their order of evaluation, which is not always so for `Copy` types.
    pub(super) fn expr(&mut self, ty: &Ty, context: Context, depth: usize) -> String {
        match (self.is_joint && !ty.has_tile(), ty.is_copy()) {
            (true, _) => self.uniform(ty),
            (_, true) => self.pinned(|this| this.any_expr(ty, context, depth)),
            (_, false) => self.any_expr(ty, context, depth),
        }
    }

    fn any_expr(&mut self, ty: &Ty, context: Context, depth: usize) -> String {
        if self.style == Style::Dense
            && let Some(trap) = self.trap(ty, context, depth)
        {
            return trap;
        }
        if self.random.one_in(if self.is_about_expressions() { 5 } else { 2 }) || !self.spend(depth) {
            return self.leaf(ty, context, depth);
        }
        let depth = depth - 1;
        if let Some(text) = self.expr_of_a_style(ty, depth) {
            return text;
        }
        let can_be_chosen = ty.is_assignable();
        self.any(if ty.is_plain() { 32 } else { 16 }, |this, form| match (form, ty) {
            (0 | 1, _) if can_be_chosen => {
                let condition = this.expr(&Ty::Bool, Open, depth);
                let blocks = this.branches(2, |this, branch| this.block(ty, [context, Fixes][branch], depth));
                Some(format!("(if {condition} {})", blocks.join(" else ")))
            }
            (2, _) if can_be_chosen => Some(this.on_subject(depth, |this, subject| {
                format!("({})", this.match_on(subject, depth, |this| this.expr(ty, context, depth)))
            })),
            (3 | 4, _) => Some(format!("({})", this.with_effect(ty, context, depth))),
            (5, _) if can_be_chosen => Some(this.pinned(|this| this.left_early(ty, context, depth))),
            (6, _) => Some(this.unwrapped(ty, depth)),
            (7..=9, _) => this.call(ty, depth),
            (10, _) => {
                let whole = Ty::Tuple(vec![this.int_type(), ty.clone()]);
                Some(format!("{}.1", this.expr(&whole, Open, depth)))
            }
            (11, _) if ty.is_plain() => {
                let whole = this.expr(&ty.array(2), Open, depth);
                Some(format!("({{ {whole} }})[{}]", this.index("2", depth)))
            }
            (11, _) => this.of_handles(ty, depth),
            (12, _) if ty.is_number() || *ty == Ty::Bool => Some(this.chain(ty, depth)),
            (13, _) if this.exit.allows_question_mark() => {
                Some(format!("({}?)", this.expr(&ty.optional(), Open, depth)))
            }
            (_, Ty::Int(int)) => this.integer(*int, context, depth),
            (_, Ty::Float(_)) => this.float(ty, context, depth),
            (_, Ty::Bool) => this.condition(depth),
            (_, Ty::Option(payload)) if can_be_chosen && this.random.one_in(2) => this.option(payload, depth),
            (_, Ty::Pair) if this.random.one_in(2) => Some(this.pair(depth)),
            _ => Some(this.construct(ty, context, depth)),
        })
    }

    /// Sometimes gives an expression typical of one `Style`, most often the program's own.
    fn expr_of_a_style(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        if ty.is_plain() && self.favours(Style::Closures, 8) {
            Some(self.with_bait(ty, depth))
        } else if ty.is_assignable() && self.favours(Style::Long, 3) {
            self.long_expr(ty, depth)
        } else if ty.is_assignable() && !ty.has_reference() && !self.is_joint && self.favours(Style::Reuse, 6) {
            Some(self.with_closure_argument(ty, depth))
        } else if ty.is_number() && self.favours(Style::Owners, 4) {
            // A temporary array.
            let array = self.owned_type();
            let (value, is_grid) = (self.expr(&array, Open, depth), matches!(&array, Ty::Owned(it) if it.is_grid()));
            Some(format!("(({{ {value} }})[{}] as {ty})", if is_grid { "[1, 1]" } else { "1" }))
        } else if self.random.one_in(2) {
            self.call_closure(ty, depth)
        } else {
            None
        }
    }

    /// An expression that only suits a type with *handles* in it: arrays, references or closures.
    fn of_handles(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        match ty {
            // `clone` on a `&` would clone what it points to.
            Ty::Ref(..) => None,
            _ if ty.is_copy() => Some(format!("{}.clone()", self.expr(ty, Open, depth))),
            _ => {
                let (count, first) = (self.expr(&U8, Open, 0), self.expr(ty, Open, depth));
                let (parameter, body) = self.inline_closure(Some(ty), ty, depth + 1);
                Some(format!("(0..{count} % 4).fold({first}, |{parameter}, _| {body})"))
            }
        }
    }

    pub(super) fn leaf(&mut self, ty: &Ty, context: Context, depth: usize) -> String {
        if !self.random.one_in(4)
            && let Some(text) = self.existing(ty, depth)
        {
            return text;
        }
        if self.in_run && (ty.is_number() || *ty == Ty::Bool) && !self.random.one_in(3) {
            return format!("given.{}.of_{ty}", self.random.word_of("a b"));
        }
        self.construct(ty, context, depth)
    }

    /// An expression that copies or moves the value out of an existing place.
    fn existing(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        match ty {
            Ty::Ref(..) if self.random.one_in(2) => None,
            _ if ty.is_copy() => Some(self.place(Access::Read, depth, &|other| other == ty)?.text),
            _ => self.moved_out(ty).or_else(|| self.random.one_in(3).then(|| self.replaced(ty, 0))?),
        }
    }

    /// A literal, or a value built from its parts.
    fn construct(&mut self, ty: &Ty, context: Context, depth: usize) -> String {
        let mut list =
            |types: Vec<&Ty>| types.iter().map(|ty| self.expr(ty, context, depth)).collect::<Vec<_>>().join(", ");
        match ty {
            Ty::Tuple(parts) => format!("({})", list(parts.iter().collect())),
            Ty::Array(element, len @ 6..) => self.long_array(element, *len, depth),
            Ty::Array(element, len @ 3) if element.is_number() => format!("[{}; {len}]", list(vec![element])),
            Ty::Array(element, len) => format!("[{}]", list(vec![element; *len])),
            Ty::Option(payload) if !self.random.one_in(4) => format!("Some({})", self.expr(payload, context, depth)),
            // A closure's type cannot be written, as `None::<T>` would need, so `then_some` lets rustc infer it.
            Ty::Option(payload) if !ty.is_assignable() => {
                format!("{}.then_some({})", self.expr(&Ty::Bool, Open, depth), self.expr(payload, Open, depth))
            }
            Ty::Option(_) if context == Fixes => "None".into(),
            Ty::Option(payload) => format!("None::<{payload}>"),
            // Fields are evaluated as written, not as declared.
            Ty::Pair => {
                format!("(Pair {{ value: {}, tag: {} }})", self.expr(&I32, Fixes, depth), self.expr(&U8, Fixes, depth))
            }
            Ty::Kind => format!("Kind::{}", self.random.word_of("Zero One Far")),
            Ty::Bool => self.random.word_of("true false").into(),
            Ty::Owned(array) => self.new_array(array, depth),
            Ty::Ref(loan, referent) => self.new_reference(*loan, referent, depth),
            Ty::Declared(declared) => self.new_declared(declared, depth),
            Ty::Closure(closure) => closure.spare.clone().expect("only a closure that can be copied is asked for"),
            _ => self.literal(ty, context),
        }
    }

    fn pair(&mut self, depth: usize) -> String {
        let pair = |this: &mut Self| this.expr(&Ty::Pair, Open, depth);
        match self.random.below(4) {
            0 => format!("({} + {})", pair(self), pair(self)),
            1 => format!("(Pair {{ tag: {}, ..{} }})", self.expr(&U8, Fixes, depth), pair(self)),
            2 => format!("Pair::new({}, {})", self.expr(&U8, Fixes, depth), self.expr(&I32, Fixes, depth)),
            _ => "ORIGIN".into(),
        }
    }

    /// `{ value }`, sometimes with a statement before the value.
    pub(super) fn block(&mut self, ty: &Ty, context: Context, depth: usize) -> String {
        if self.random.one_in(3) {
            self.with_effect(ty, context, depth)
        } else {
            format!("{{ {} }}", self.expr(ty, context, depth))
        }
    }

    pub(super) fn with_effect(&mut self, ty: &Ty, context: Context, depth: usize) -> String {
        self.scoped(|this| {
            let effect = if this.random.one_in(2) { this.assignment(&|other| other == ty, depth) } else { None };
            format!("{{ {} {} }}", effect.unwrap_or_else(|| this.statement(depth)), this.expr(ty, context, depth))
        })
    }

    /// A labelled block or a `loop` that gives a value.
    fn left_early(&mut self, ty: &Ty, context: Context, depth: usize) -> String {
        let label = self.fresh("'l");
        let is_loop = self.random.one_in(2);
        let target = match is_loop {
            true => Target::Loop { label: label.clone(), value: Some(ty.clone()) },
            false => Target::Block { label: label.clone(), value: ty.clone() },
        };
        let (fuel, first) = (self.fresh("fuel"), self.within(Target::Condition, |this| this.expr(ty, context, 0)));
        let body = self.within(target, |this| this.body(depth));
        if is_loop {
            format!(
                "({{ let mut {fuel} = 0u8; \
                 {label}: loop {{ {fuel} += 1; if {fuel} > 3 {{ break {first}; }} {body} }} }})"
            )
        } else {
            let condition = self.within(Target::Condition, |this| this.expr(&Ty::Bool, Open, depth));
            let last = self.within(Target::Condition, |this| this.expr(ty, context, depth));
            format!("({label}: {{ if {condition} {{ break {label} {first}; }} {body} {last} }})")
        }
    }
}
