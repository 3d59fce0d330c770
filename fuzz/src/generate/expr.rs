//! Expressions of any type. Each is atomic or in parentheses, so that it can stand anywhere.

use super::Context::{self, Fixes, Open};
use super::scope::{Access, Target};
use super::types::{I32, Ty, U8, USIZE};
use super::{Generator, Style};

impl Generator {
    pub(super) fn expr(&mut self, ty: &Ty, context: Context, depth: usize) -> String {
        if self.style == Style::Dense
            && let Some(trap) = self.trap(ty, context, depth)
        {
            return trap;
        }
        if self.random.one_in(5) || !self.spend(depth) {
            return self.leaf(ty, context, depth);
        }
        let depth = depth - 1;
        self.any(32, |this, form| match (form, ty) {
            (0 | 1, _) => {
                let condition = this.expr(&Ty::Bool, Open, depth);
                Some(format!(
                    "(if {condition} {} else {})",
                    this.block(ty, context, depth),
                    this.block(ty, Fixes, depth)
                ))
            }
            (2, _) => Some(format!("({})", this.match_on(depth, |this| this.expr(ty, context, depth)))),
            (3 | 4, _) => Some(format!("({})", this.with_effect(ty, context, depth))),
            (5, _) => Some(this.left_early(ty, context, depth)),
            (6, _) => Some(this.unwrapped(ty, depth)),
            (7..=9, _) => this.call(ty, depth),
            (10, _) => {
                let whole = Ty::Tuple(vec![this.number_type(), ty.clone()]);
                Some(format!("{}.1", this.expr(&whole, Open, depth)))
            }
            (11, _) => {
                let whole = this.expr(&Ty::Array(Box::new(ty.clone()), 2), Open, depth);
                Some(format!("({{ {whole} }})[{}]", this.index("2", depth)))
            }
            (12, _) if ty.is_number() || *ty == Ty::Bool => Some(this.chain(ty, depth)),
            (13, _) if matches!(this.returns, Some(Ty::Option(_))) => {
                Some(format!("({}?)", this.expr(&Ty::Option(Box::new(ty.clone())), Open, depth)))
            }
            (_, Ty::Int(int)) => this.integer(*int, context, depth),
            (_, Ty::Float(_)) => this.float(ty, context, depth),
            (_, Ty::Bool) => this.condition(depth),
            (_, Ty::Option(payload)) if this.random.one_in(2) => this.option(payload, depth),
            (_, Ty::Pair) if this.random.one_in(2) => Some(this.pair(depth)),
            _ => Some(this.construct(ty, context, depth)),
        })
    }

    pub(super) fn leaf(&mut self, ty: &Ty, context: Context, depth: usize) -> String {
        if !self.random.one_in(4)
            && let Some(place) = self.place(Access::Read, depth, &|other| other == ty)
        {
            return place.text;
        }
        if self.in_run && (ty.is_number() || *ty == Ty::Bool) && !self.random.one_in(3) {
            return format!("given.{}.of_{ty}", self.random.word_of("a b"));
        }
        self.construct(ty, context, depth)
    }

    /// Runs `write` while no variable may change.
    pub(super) fn without_writes<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.variables.clone();
        self.variables
            .iter_mut()
            .filter(|variable| variable.access == Access::Write)
            .for_each(|variable| variable.access = Access::Read);
        let result = write(self);
        self.variables = before;
        result
    }

    /// Runs `write` without any of the variables in scope.
    pub(super) fn sealed<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outside = (std::mem::take(&mut self.variables), std::mem::take(&mut self.in_run));
        let result = write(self);
        (self.variables, self.in_run) = outside;
        result
    }

    /// A literal, or a value built from its parts.
    fn construct(&mut self, ty: &Ty, context: Context, depth: usize) -> String {
        let mut list =
            |types: Vec<&Ty>| types.iter().map(|ty| self.expr(ty, context, depth)).collect::<Vec<_>>().join(", ");
        match ty {
            Ty::Tuple(parts) => format!("({})", list(parts.iter().collect())),
            Ty::Array(element, len @ 3) if element.is_number() => format!("[{}; {len}]", list(vec![element])),
            Ty::Array(element, len) => format!("[{}]", list(vec![element; *len])),
            Ty::Option(payload) if !self.random.one_in(4) => format!("Some({})", self.expr(payload, context, depth)),
            Ty::Option(payload) => {
                if context == Fixes {
                    "None".into()
                } else {
                    format!("None::<{payload}>")
                }
            }
            // Fields are evaluated as written, not as declared.
            Ty::Pair => {
                format!("(Pair {{ value: {}, tag: {} }})", self.expr(&I32, Fixes, depth), self.expr(&U8, Fixes, depth))
            }
            Ty::Kind => format!("Kind::{}", self.random.word_of("Zero One Far")),
            Ty::Bool => self.random.word_of("true false").into(),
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

    /// `{ value }`, at times with a statement first.
    pub(super) fn block(&mut self, ty: &Ty, context: Context, depth: usize) -> String {
        if self.random.one_in(3) {
            self.with_effect(ty, context, depth)
        } else {
            format!("{{ {} }}", self.expr(ty, context, depth))
        }
    }

    fn with_effect(&mut self, ty: &Ty, context: Context, depth: usize) -> String {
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

    fn unwrapped(&mut self, ty: &Ty, depth: usize) -> String {
        let option = self.expr(&Ty::Option(Box::new(ty.clone())), Open, depth);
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

    fn option(&mut self, payload: &Ty, depth: usize) -> Option<String> {
        let option = |this: &mut Self| this.expr(&Ty::Option(Box::new(payload.clone())), Open, depth);
        Some(match (self.random.below(10), payload) {
            (8, _) => {
                let sequence = self.sequence(Access::Read, depth, &|element| element == payload)?;
                let index = self.borrowing(sequence.root, Access::Read, |this| this.expr(&USIZE, Open, depth));
                let call = self.random.pick(&["first()".into(), "last()".into(), format!("get({index})")]);
                format!("{}.{call}.copied()", sequence.text)
            }
            (9, _) => {
                let (option, (name, test)) = (option(self), self.inline_closure(Some(payload), &Ty::Bool, depth));
                format!("{option}.filter(|item| {{ let {name} = *item; {test} }})")
            }
            (0, _) => format!("{}.then_some({})", self.expr(&Ty::Bool, Open, depth), self.expr(payload, Open, depth)),
            (1, _) => format!(
                "{}.then(|| {})",
                self.expr(&Ty::Bool, Open, depth),
                self.inline_closure(None, payload, depth).1
            ),
            (2, _) => format!("{}.or({})", option(self), option(self)),
            (3, _) => {
                let (option, (name, value)) = (option(self), self.inline_closure(Some(payload), payload, depth));
                format!("{option}.map(|{name}| {value})")
            }
            (_, Ty::Int(_)) => {
                let method = self.random.word_of("add sub mul div rem div_euclid");
                format!("{}.checked_{method}({})", self.expr(payload, Open, depth), self.expr(payload, Fixes, depth))
            }
            _ => return None,
        })
    }

    fn condition(&mut self, depth: usize) -> Option<String> {
        let flag = |this: &mut Self| this.expr(&Ty::Bool, Open, depth);
        Some(match self.random.below(16) {
            14 => {
                let ty = self.value_type(1);
                let value = self.expr(&ty, Open, depth);
                self.scoped(|this| format!("matches!({value}, {})", this.pattern(&ty, true)))
            }
            15 => {
                let ty = Ty::Tuple(vec![self.number_type(), Ty::Option(Box::new(self.number_type()))]);
                let (left, right) = (self.expr(&ty, Open, depth), self.expr(&ty, Open, depth));
                format!("(({{ {left} }}) {} {right})", self.random.word_of("< <= > >="))
            }
            0..=3 => format!("({} {} {})", flag(self), self.random.word_of("&& || && || & | ^ == <"), flag(self)),
            4 => format!("(!{})", flag(self)),
            5 => {
                // `==` borrows operands that are not scalars.
                let ty = self.value_type(1);
                self.without_writes(|this| {
                    format!(
                        "({} {} {})",
                        this.expr(&ty, Open, depth),
                        this.random.word_of("== !="),
                        this.expr(&ty, Open, depth)
                    )
                })
            }
            6 => {
                let ty = Ty::Option(Box::new(self.number_type()));
                format!("{}.{}()", self.expr(&ty, Open, depth), self.random.word_of("is_some is_none"))
            }
            7 => {
                let ty = Ty::Float(self.random.word_of("f32 f64"));
                format!("{}.{}()", self.expr(&ty, Open, depth), self.random.word_of("is_nan is_finite is_infinite"))
            }
            _ => {
                let ty = self.number_type();
                let left = self.expr(&ty, Open, depth);
                format!("({left} {} {})", self.random.word_of("== != < <= > >="), self.operand(&ty, depth))
            }
        })
    }
}
