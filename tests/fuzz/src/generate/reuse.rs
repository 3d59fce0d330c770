//! Code that can be reused: `#[device]` structs and enums, traits, and functions that take closures.

use super::Context::{Fixes, Open};
use super::Generator;
use super::types::{Closure, Declared, Ty, U8};
use std::rc::Rc;

impl Generator {
    /// A statement that casts, uses a view, or makes a value of a declared type.
    pub(super) fn reuse_statement(&mut self, depth: usize) -> Option<String> {
        match self.random.below(6) {
            0 => self.through_cast(depth),
            1 | 2 => self.through_view(depth),
            3 => self.call_statement(depth),
            _ => {
                let payload = self.variable_type(1);
                let ty = self.declared_type(payload);
                let (since, declaration) = (self.variables.len(), self.declaration_of(&ty, depth));
                let statement = self.on_subject(depth, |this, subject| this.take_apart(subject, depth));
                Some(format!("{declaration} {statement} {}", self.observe_since(since)))
            }
        }
    }

    /// A struct or an enum around `payload`, or `payload` itself if no field can hold it.
    pub(super) fn declared_type(&mut self, payload: Ty) -> Ty {
        if !payload.is_assignable() {
            return payload;
        }
        let is_enum = self.random.one_in(2);
        let known = self.declared.iter().find(|it| it.payload == payload && it.is_enum == is_enum).cloned();
        Ty::Declared(known.unwrap_or_else(|| {
            let name = self.fresh(if is_enum { "Choice" } else { "Holder" });
            let field = payload.to_string().replace('&', "&'a ").replace("'_", "'a");
            let derive = if payload.is_copy() { "#[derive(Clone, Copy)]\n" } else { "" };
            let header = if payload.has_reference() { format!("{name}<'a>") } else { name.clone() };
            self.items += &match is_enum {
                true => format!("#[device]\n{derive}enum {header} {{ Neither, Left({field}), Right {{ tag: u8, payload: {field} }} }}\n"),
                false => format!("#[device]\n{derive}struct {header} {{ tag: u8, payload: {field} }}\n"),
            };
            self.declared.push(Rc::new(Declared { name, payload, is_enum }));
            self.declared[self.declared.len() - 1].clone()
        }))
    }

    pub(super) fn new_declared(&mut self, Declared { name, payload, is_enum }: &Declared, depth: usize) -> String {
        let form = if *is_enum { self.random.below(5) } else { 5 };
        if form == 0 {
            return format!("{name}::Neither");
        }
        let value = self.expr(payload, Fixes, depth);
        match form {
            1 | 2 => format!("{name}::Left({value})"),
            3 | 4 => format!("({name}::Right {{ payload: {value}, tag: {} }})", self.expr(&U8, Fixes, depth)),
            _ => format!("({name} {{ payload: {value}, tag: {} }})", self.expr(&U8, Fixes, depth)),
        }
    }

    /// A call of a new function that applies a closure a few times, by way of a second function.
    pub(super) fn with_closure_argument(&mut self, ty: &Ty, depth: usize) -> String {
        let name = self.fresh("repeat");
        let lent = self.random.pick(&["&mut step", "|value| step(value)"]);
        self.items += &format!(
            "#[device]\nfn {name}_once<F: FnOnce({ty}) -> {ty}>(value: {ty}, step: F) -> {ty} {{ step(value) }}\n\
             #[device]\nfn {name}(count: u8, mut value: {ty}, mut step: impl FnMut({ty}) -> {ty}) -> {ty} \
             {{ for _ in 0..count % 4 {{ value = {name}_once(value, {lent}); }} value }}\n"
        );
        let (count, first) = (self.expr(&U8, Open, 0), self.expr(ty, Fixes, depth));
        let (parameter, body) = self.inline_closure(Some(ty), ty, depth + 1);
        format!("{name}({count}, {first}, |{parameter}| {body})")
    }

    /// A call of the closure in `place` by a new function, which borrows it or, if it can, takes a copy.
    pub(super) fn call_by_a_function(&mut self, place: &str, closure: &Closure, argument: &str) -> String {
        let (name, Closure { takes, gives, spare, .. }) = (self.fresh("through"), closure);
        self.items += &format!(
            "#[device]\nfn {name}(mut callee: impl FnMut({takes}) -> {gives}, value: {takes}) -> {gives} {{ callee(value) }}\n"
        );
        format!("{name}({}{place}, {argument})", if spare.is_some() && self.random.one_in(2) { "" } else { "&mut " })
    }

    /// The function `name` as a generic one, which reaches `body` through a trait's default method and an `impl` for the
    /// type of its first parameter. `parameters` are pairs of a pattern and a type.
    pub(super) fn through_a_trait(
        &mut self,
        name: &str,
        parameters: &[(String, String)],
        gives: &Ty,
        body: &str,
    ) -> String {
        let ((first, owner), others) = parameters.split_first().expect("a function has a parameter");
        let list = |each: &dyn Fn(usize, &(String, String)) -> String| -> String {
            others.iter().enumerate().map(|(position, parameter)| format!(", {}", each(position, parameter))).collect()
        };
        let (own, typed) =
            (list(&|_, (pattern, ty)| format!("{pattern}: {ty}")), list(&|at, (_, ty)| format!("p{at}: {ty}")));
        let passed = list(&|at, _| format!("p{at}"));
        let call = self.random.pick(&[
            format!("first.default_{name}({})", passed.trim_start_matches(',')),
            format!("T::default_{name}(first{passed})"),
        ]);
        format!(
            "#[device]\ntrait Has_{name}: Sized {{ fn own_{name}(self{typed}) -> {gives}; \
             fn default_{name}(self{typed}) -> {gives} {{ Self::own_{name}(self{passed}) }} }}\n\
             #[device]\nimpl Has_{name} for {owner} {{ fn own_{name}(self{own}) -> {gives} {{ let {first} = self; {body} }} }}\n\
             #[device]\nfn {name}<T: Has_{name}>(first: T{typed}) -> {gives} {{ {call} }}\n"
        )
    }
}
