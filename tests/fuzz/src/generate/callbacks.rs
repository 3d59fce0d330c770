//! Closures that a method calls at once.

use super::Context::Open;
use super::Generator;
use super::scope::{Access, Exit, Variable};
use super::types::Ty;

impl Generator {
    /// The parameter and the body of a closure that is called at once, so that it may use any variable.
    pub(super) fn inline_closure(&mut self, takes: Option<&Ty>, gives: &Ty, depth: usize) -> (String, String) {
        let capture = |_, variable: &mut Variable| {
            variable.is_own = false;
            variable.loan = variable.loan.filter(|_| variable.access == Access::Read);
        };
        self.with_rules(capture, |this| {
            let (bait, since) = (this.bait.take(), this.variables.len());
            this.closure_body(takes, gives, |this| {
                let bait = this.some_variable(Access::Write, |variable| Some(&variable.name) == bait.as_ref());
                match bait.filter(|&root| root < since).and_then(|root| this.change(root, 0)) {
                    Some(change) => format!("{{ {change} {} }}", this.expr(gives, Open, depth)),
                    None => this.expr(gives, Open, depth),
                }
            })
        })
    }

    pub(super) fn closure_body(
        &mut self,
        takes: Option<&Ty>,
        gives: &Ty,
        body: impl FnOnce(&mut Self) -> String,
    ) -> (String, String) {
        self.leaving_by(Exit::returning(gives), |this| {
            this.scoped(|this| (takes.map_or(String::new(), |ty| this.binding(ty, this.variables.len())), body(this)))
        })
    }

    /// A method call that takes a variable, the *bait*, by value, along with a closure that changes that variable. The
    /// method must see the value from before the change.
    pub(super) fn with_bait(&mut self, ty: &Ty, depth: usize) -> String {
        let element = self.random.pick(&[ty.element().unwrap_or(ty).clone(), ty.clone()]);
        let item = if self.random.one_in(4) { self.value_type(0) } else { element };
        let (source, form) = match ty {
            Ty::Array(_, len) if !self.random.one_in(4) => (item.array(*len), 0),
            Ty::Option(_) if self.random.one_in(2) => (ty.clone(), 1),
            _ => self.random.pick(&[(item.optional(), 2), (ty.clone(), 3), (item.array(3), 4)]),
        };
        self.scoped(|this| {
            let (mut declaration, mut place) = (String::new(), this.place(Access::Write, 0, &|other| *other == source));
            if place.is_none() {
                let name = this.fresh("bait");
                declaration = format!("let mut {name} = {}; ", this.expr(&source, Open, 0));
                this.declare(Variable::new(&name, source.clone(), Access::Write));
                place = Some(this.place_in(this.variables.len() - 1, Access::Write, 0, &|other| *other == source));
            }
            let place = place.expect("it was declared");
            let (text, name) = (place.text, this.variables[place.root].name.clone());
            let closure = |this: &mut Self, takes: &Ty, gives: &Ty| {
                this.bait = Some(name.clone());
                // Most bodies are a single leaf, which is likely to be the closure's parameter.
                let depth = if this.random.one_in(3) { depth } else { 0 };
                this.inline_closure(Some(takes), gives, depth)
            };
            let call = match (form, ty) {
                (0, Ty::Array(element, _)) => {
                    let (parameter, body) = closure(this, &item, element);
                    format!("{text}.map(|{parameter}| {body})")
                }
                (1, Ty::Option(payload)) => {
                    let (parameter, test) = closure(this, payload, &Ty::Bool);
                    format!("{text}.filter(|&({parameter})| {test})")
                }
                (2, _) => {
                    let (otherwise, (parameter, body)) = (this.expr(ty, Open, 0), closure(this, &item, ty));
                    format!("{text}.map_or({otherwise}, |{parameter}| {body})")
                }
                (3, _) => {
                    let (parameter, body) = closure(this, ty, ty);
                    format!("(0..{}).fold({text}, |{parameter}, _| {body})", this.random.below(3))
                }
                _ => {
                    let (first, (parameter, body)) = (this.expr(ty, Open, 0), closure(this, &item, ty));
                    format!("{text}.into_iter().fold({first}, |_, {parameter}| {body})")
                }
            };
            format!("({{ {declaration}{call} }})")
        })
    }
}
