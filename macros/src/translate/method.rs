//! Calls of methods.

use super::call::maybe_const_call;
use super::facts::{Constness, Facts, Length, Origin};
use super::location::at;
use super::path::as_ident;
use super::place::Place;
use super::reach::Reach;
use super::{Node, Translator};
use crate::instrument::edit::{Edit, Key};
use crate::instrument::watch::{Extent, Watch};
use crate::names::{is_capitalized, spelling};
use crate::parse::unfold::as_string;
use proc_macro2::Span;
use quote::quote;
use syn::Expr;
use syntax::methods::Properties;
use syntax::methods::Property::*;

impl<'a> Translator<'a> {
    pub(super) fn method_call(&mut self, expr: &'a Expr, call: &'a syn::ExprMethodCall) -> Node<'a> {
        if self.hindsight.const_calls.contains(&Key::of(expr)) {
            return self.rust_constant(expr);
        }
        if let Some(converted) = self.after_conversion(expr, call) {
            return converted;
        }
        if call.method == "try_into" {
            return self.refuse_at(expr, &call.method, super::conversion::ALONE);
        }
        let start = self.passed;
        let (name, place) = (spelling(&call.method), self.place(&call.receiver));
        let method = Properties::of(&name);
        if (method.has(Writes) || name.starts_with("atomic_"))
            && let Some(refused) = self.refuse_constant_memory(expr, &place)
        {
            return refused;
        }
        if let Some(advice) = advice(&name, &place.node.facts) {
            return self.refuse_at(expr, &call.method, advice);
        }
        let receiver = &place.node.facts;
        // The simulator must hear of an array in memory that threads share, and the source of a copy may be a view.
        let may_be_shared = place.may_be_shared() || receiver.reach.lends;
        self.out.needs_plain_array |=
            method.has(TakesViews) || method.has(InDeviceCode) || (may_be_shared && method.has(Watched));
        let expected = call.args.first().and_then(as_string).filter(|_| name == "expect" && call.args.len() == 1);
        let arguments = call.args.iter().filter(|_| expected.is_none());
        let nodes: Vec<_> = arguments.map(|argument| self.expr(argument)).collect();
        if let Some(function) = call.args.last().filter(|last| method.has(TakesClosure) && self.is_function(last)) {
            let name = crate::errors::snippet(function);
            let message = format!(
                "`{name}` is not a closure, and a function is not a value in device code: write `|x| {name}(x)`"
            );
            return self.refuse_at(expr, function, message);
        }
        // These take their type from their use, and a method cannot be called on them before that is known.
        let is_inferred = name == "into" || (receiver.iterator && matches!(&*name, "sum" | "product"));
        // A number has only built-in methods, so the first call of each is enough for rustc to check the name.
        let has_marker = name.starts_with("atomic_") || method.has(InDeviceCode);
        let is_checked = receiver.plain && !has_marker && !self.plain_methods.insert(name.clone());
        let probe = (!is_inferred && !is_checked).then(|| self.probe());
        let own_method = probe.as_ref().filter(|_| !receiver.plain && receiver.reach != Reach::VIEW);
        let reach = reach_of_result(method, &place, &nodes, own_method.is_none());

        let may_read = !receiver.iterator || !(method.has(Adapts) || method.has(TakesClosure));
        self.note_method(expr, call, may_read.then_some(&place), nodes.iter().map(|node| &node.facts), own_method);
        if reach.lends && name != "clone" && (method.has(Iterates) || method.has(Adapts)) {
            self.watch(expr, Watch::Items);
        }
        let callee = probe.as_ref().map(|it| self.callee(expr, it, &call.method, true, call.args.iter().zip(&nodes)));
        self.passed.calls += usize::from(own_method.is_some() && !receiver.iterator);
        if !receiver.iterator {
            self.note_what_bounds_mean_by(&call.method);
        }
        let extra = match expected {
            Some(message) => Some(self.hole(Span::call_site(), quote!(text(#message)))),
            None => {
                let has_own_type = is_inferred
                    || (call.turbofish.is_some() && matches!(&*name, "sum" | "product"))
                    || method.has(NeedsResultType);
                has_own_type.then(|| self.type_hole(expr, Edit::Probe))
            }
        };
        self.hoist(expr, None, &place, false);

        let mut facts = Facts::joined([receiver].into_iter().chain(nodes.iter().map(|node| &node.facts)));
        facts = match (&*name, receiver.length.constness()) {
            ("len" | "shape", Some(constness)) => Facts::new(constness, true),
            _ if method.has(Measures) => Facts::run_time(Origin::Expr(expr), true),
            _ if method.has(Folds) => Facts { constness: facts.constness.clone().and(&Constness::FOLDED), ..facts },
            _ => maybe_const_call(expr, facts),
        };
        if let Some(callee) = own_method.filter(|_| method.has(Measures) || method.has(Folds)) {
            facts.constness = facts.constness.doubted(self.doubt_of_method(&call.method, callee));
        }
        facts.reach = reach;
        facts.length = match &receiver.length {
            Length::OfValue(_) | Length::Assigned(_) if method.has(KeepsShape) => receiver.length.clone(),
            _ => Length::Unknown,
        };
        facts.iterator = method.has(Iterates) || (receiver.iterator && method.has(Adapts));
        // A closure runs as often as the method likes. That of an adaptor runs later.
        if self.passed.closures > start.closures && !facts.iterator {
            self.section(expr, Extent::Call, start);
            (self.passed.closures, self.passed.calls, facts.may_meet) = (start.closures, self.passed.calls + 1, false);
        }
        let (at, receiver) = (at(call.method.span()), place.node.syntax.into());
        let arguments = nodes.into_iter().map(|node| node.syntax).collect();
        Node { syntax: syntax::Expr::Method(syntax::Method { at, name, callee, extra, receiver, arguments }), facts }
    }

    /// Whether `argument` is a bare name that is neither a variable nor a constant.
    fn is_function(&self, argument: &Expr) -> bool {
        as_ident(argument).is_some_and(|name| !is_capitalized(name) && self.scopes.find(name).is_none())
    }
}

/// Which memory a method's result may lead to.
fn reach_of_result(method: Properties, receiver: &Place, arguments: &[Node], is_built_in: bool) -> Reach {
    let of_receiver = receiver.node.facts.reach;
    let of_arguments = arguments.iter().fold(Reach::DATA, |all, argument| all.and(argument.facts.reach));

    let holds_no_reference = matches!(of_receiver, Reach::DATA | Reach::VIEW) && of_arguments == Reach::DATA;
    if is_built_in && (method.has(Measures) || (holds_no_reference && !method.has(Lends))) {
        return Reach::DATA;
    }
    let given = if receiver.may_be_shared() { Reach::ANY } else { of_receiver.and(of_arguments) };
    given.derived(if is_built_in || receiver.node.facts.iterator { Reach::PRIVATE } else { Reach::OWNED })
}

/// What to write for a method that CUDA leads one to expect. rustc would offer one that is only spelt alike.
fn advice(name: &str, receiver: &Facts) -> Option<String> {
    match name {
        "rsqrt" if receiver.plain => Some("Rust has no `rsqrt`: write `.sqrt().recip()`".into()),
        "erf" | "erfc" | "erfinv" | "lgamma" | "tgamma" | "normcdf" if receiver.plain => Some(format!(
            "stable Rust has no `{name}`: to call CUDA's, write a `#[device(cuda = \"return {name}(x);\")]` function"
        )),
        _ if name.starts_with("atomic_") && receiver.takes_index_list => {
            Some(format!("an atomic takes one index: call `{name}` on `.row_mut(r)` or `.flat_mut()`"))
        }
        _ => None,
    }
}
