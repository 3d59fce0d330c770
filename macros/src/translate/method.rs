//! Calls of methods.

use super::call::maybe_const_call;
use super::constness::{Constant, Constness, Evaluator, Origin};
use super::facts::{Facts, Length};
use super::location::at;
use super::path::may_not_be_copy;
use super::place::Place;
use super::reach::Reach;
use super::{Node, Translator, refusals};
use crate::instrument::edit::{Edit, Verified};
use crate::instrument::unreachable::Unreachable;
use crate::instrument::watch::{Extent, Watch};
use crate::key::Key;
use crate::names::{ends, hidden, mentions, spanning, spelling};
use crate::parse::unfold::{as_string, bare};
use crate::resolve::paths::Conversion;
use proc_macro2::{Ident, Span};
use quote::{quote, quote_spanned};
use syn::Expr;
use syntax::methods::Property::*;
use syntax::methods::{Properties, may_be_built_in, may_be_of_numbers};
use syntax::{HoleId, counterparts};

impl<'a> Translator<'a> {
    pub(super) fn method_call(&mut self, expr: &'a Expr, call: &'a syn::ExprMethodCall) -> Node<'a> {
        if self.sizes.hindsight.const_calls.contains(&Key::of(expr)) {
            return self.const_call(expr);
        }
        if let Some(conversion) = Conversion::before(call) {
            return self.after_conversion(expr, call, &conversion);
        }
        let start = self.sections.passed;
        let (name, place) = (spelling(&call.method), self.place(&call.receiver));
        let method = Properties::of(&name);
        if (method.has(Writes) || name.starts_with("atomic_"))
            && let Some(refused) = self.refuse_constant_memory(expr, &place)
        {
            return refused;
        }
        if let Some(advice) = refusals::method_of_cuda(&name, &place.node.facts) {
            return self.refuse_at(expr, &call.method, advice);
        }
        let receiver = &place.node.facts;
        // A plain array needs the runtime's form of a method if the array may be in memory that threads share, since
        // that form reports its accesses, or if an argument may be a view.
        let may_be_shared = place.may_be_shared() || receiver.reach.lends;
        // The standard library's `fill` would call a struct's `Clone`.
        let may_clone = name == "fill" && !receiver.plain && receiver.reach != Reach::VIEW;
        self.summary.needs_plain_array |= method.has(TakesViews)
            || method.has(HasMarker)
            || (method.has(NotOfRustArrays) && receiver.reach != Reach::VIEW)
            || (may_be_shared && method.has(Watched))
            || may_clone;
        let expected = call.args.first().and_then(as_string).filter(|_| name == "expect" && call.args.len() == 1);
        let arguments = call.args.iter().filter(|_| expected.is_none());
        let nodes: Vec<_> = arguments.map(|argument| self.argument(argument)).collect();

        // These results take their type from their use, and rustc cannot call a method on a result before it knows the
        // type.
        let is_inferred = name == "into" || (receiver.iterator && matches!(&*name, "sum" | "product"));
        // A built-in comes first on a number, so the first call of each is enough for rustc to check the name.
        let has_marker = name.starts_with("atomic_") || method.has(HasMarker);
        let is_users = (!has_marker && !may_be_built_in(&name)) || method.has(OfViews);
        if let (Expr::Path(path), true) = (bare(&call.receiver), is_users && receiver.in_constant_memory)
            && self.names.mention(&call.receiver).is_none()
            && may_not_be_copy(path)
        {
            self.edits.add(bare(&call.receiver), Edit::Duplicate);
        }
        let is_checked = receiver.plain && !has_marker && !is_users && !self.holes.plain_methods.insert(name.clone());
        let probe = (!is_inferred && !is_checked).then(|| self.holes.probe());
        let own_method = probe.as_ref().filter(|_| is_users || (!receiver.plain && receiver.reach != Reach::VIEW));
        let reach = reach_of_result(method, &place, &nodes, own_method.is_none());

        let inferred = self.check_for_rivals(expr, call, &place);
        let receiver_type = self.probe_for_counterpart(expr, call, &place);
        let may_read = !receiver.iterator || !(method.has(Adapts) || method.has(TakesClosure));
        self.edits.note_method(
            expr,
            call,
            may_read.then_some(&place),
            nodes.iter().map(|node| &node.facts),
            own_method,
        );
        if reach.lends && name != "clone" && (method.has(Iterates) || method.has(Adapts)) {
            self.edits.watch(expr, Watch::Items);
        }
        let mut counterparts = None;
        let callee = probe.as_ref().map(|probe| {
            self.check_arguments(expr, probe, call.args.iter().zip(&nodes));
            let Some(receiver_type) = &receiver_type else { return self.holes.callee(probe, &call.method, true) };
            let holes = self.holes.method_or_counterpart(probe, receiver_type, &call.method, call.args.len());
            counterparts = Some(holes.counterparts);
            holes.callee
        });
        let may_clone_struct = matches!(&*name, "clone" | "cloned") && !receiver.plain && call.args.is_empty();
        let cloner =
            probe.as_ref().filter(|_| may_clone_struct).and_then(|it| self.verify_clone(expr, call, receiver, it));
        self.sections.passed.calls += usize::from(own_method.is_some() && !receiver.iterator);
        // A bound's method with arguments may be generic, and then has no path that could be written.
        if !receiver.iterator && (call.args.is_empty() || may_be_of_numbers(&name)) {
            self.holes.note_what_bounds_mean_by(&call.method);
        } else if !receiver.iterator && (!is_users || method.has(OfViews)) {
            self.holes.note_open_types();
        }
        let mut result = None;
        let extra = match expected {
            Some(message) => Some(self.holes.add(Span::call_site(), quote!(text(#message)))),
            None if counterparts.is_some() => counterparts,
            None => {
                let has_own_type = is_inferred
                    || (call.turbofish.is_some() && matches!(&*name, "sum" | "product"))
                    || method.has(NeedsResultType);
                result = has_own_type.then(|| self.probe_with(expr, Edit::Probe));
                result.as_ref().map(|probe| self.holes.add(Span::call_site(), quote!(ty(#probe)))).or(cloner)
            }
        };
        self.hoist(expr, None, &place, false);

        let mut facts = Facts::joined([receiver].into_iter().chain(nodes.iter().map(|node| &node.facts)));
        facts = match (&*name, receiver.length.constness()) {
            ("len" | "shape", Some(constness)) => Facts::new(constness, true),
            ("len", None) if self.may_be_plain_array(&call.receiver, receiver) => {
                self.possible_array_length(expr, call, &place)
            }
            _ if method.has(Measures) => Facts::run_time(Origin::Expr(expr), true),
            _ if method.has(Folds) => {
                let may_be_users = method.has(MayBeConstFn) && !receiver.plain && facts.constness.is_rust_constant();
                let methods = Vec::from_iter(may_be_users.then(|| Key::of(expr)));
                let folded = Constness::Constant(Constant { methods, ..Constant::by(Evaluator::ConstBlock) });
                Facts { constness: facts.constness.clone().and(&folded), ..facts }
            }
            _ => maybe_const_call(expr, facts),
        };
        if let Some(callee) = own_method.filter(|_| method.has(Measures) || method.has(Folds)) {
            facts.constness = facts.constness.doubted(self.holes.doubt_of_method(&call.method, callee));
        }
        facts.reach = reach;
        facts.plain &= !is_users;
        facts.may_be_inferred_later &=
            receiver.may_be_inferred_later || !receiver.plain || method.has(TakesClosure) || name.starts_with("then");
        facts.length = match &receiver.length {
            Length::OfValue(_) | Length::Assigned(_) if method.has(KeepsShape) => receiver.length.clone(),
            _ => Length::Unknown,
        };
        facts.iterator = method.has(Iterates) || (receiver.iterator && method.has(Adapts));
        // The method may run its closure any number of times, so the call is a section. An adaptor's closure runs only
        // later.
        if self.sections.passed.closures > start.closures && !facts.iterator {
            self.sections.mark(&mut self.edits, expr, Extent::Call, start);
            (self.sections.passed.closures, self.sections.passed.calls, facts.may_meet) =
                (start.closures, self.sections.passed.calls + 1, false);
        }
        let (at, of_receiver, receiver) = (at(call.method.span()), place.node.facts, place.node.syntax.into());
        let converted = result.filter(|_| name == "into" && call.args.is_empty());
        let arguments = nodes.into_iter().map(|node| node.syntax).collect();
        let method = syntax::Method { at, name, callee, extra, inferred, receiver, arguments };
        let node = Node { syntax: syntax::Expr::Method(method), facts };
        match converted {
            Some(result) => self.conversion_into(call, &of_receiver, &result, node),
            None => node,
        }
    }

    /// A probe that learns the type of the receiver, if the method may have a counterpart.
    fn probe_for_counterpart(&mut self, expr: &Expr, call: &syn::ExprMethodCall, receiver: &Place) -> Option<Ident> {
        if receiver.node.facts.plain || !counterparts::may_be_method(&spelling(&call.method), call.args.len()) {
            return None;
        }
        let (probe, private) = (self.holes.probe(), self.root.private());
        let code =
            Unreachable { before: quote!(#private::inherent::note_receiver), name: quote!(#probe), after: quote!(;) };
        self.add_unreachable(expr, &call.receiver, receiver, code);
        Some(probe)
    }

    /// Whether nothing shows that `receiver` is a slice, an iterator, or a local or shared array.
    fn may_be_plain_array(&self, receiver: &Expr, facts: &Facts) -> bool {
        let written = self.names.named_by(receiver).and_then(|id| self.sizes.variables.get(&id)?.ty);
        let is_array_by_name =
            |ty| mentions(quote!(#ty), &|name| ["Array1", "Array2", "Array3"].iter().any(|it| name == it));
        let is_lent = match bare(receiver) {
            Expr::Index(part) => matches!(bare(&part.index), Expr::Range(_)),
            Expr::MethodCall(call) => Properties::of(&spelling(&call.method)).has(KeepsShape),
            _ => false,
        };
        facts.reach != Reach::VIEW && !facts.iterator && !is_lent && !written.is_some_and(is_array_by_name)
    }

    /// The facts of a call of `len`. If a size depends on the call, rustc is made to check that it is a constant.
    fn possible_array_length(&mut self, expr: &'a Expr, call: &syn::ExprMethodCall, receiver: &Place) -> Facts<'a> {
        self.sizes.possible_array_lengths.insert(Key::of(expr));
        if !self.sizes.hindsight.array_lengths.contains(&Key::of(expr)) {
            return Facts::run_time(Origin::Expr(expr), true);
        }
        let (private, at, measured) = (self.root.private(), ends(expr), hidden("measured", 0));
        let (root, argument) = (self.root.at(at.0), spanning(&measured, at));
        let after = quote_spanned!(at.0=> ; #root::__private::size_from_type(#argument););
        let check = Unreachable { before: quote!(let #measured = #private::measured_type), name: quote!(()), after };
        self.add_unreachable(expr, &call.receiver, receiver, check);
        Facts::new(Constness::FOLDED, true)
    }

    /// Makes the simulator check that a call of `clone` or `cloned` gives an exact copy. For `clone`, returns the hole
    /// with a closure that lowering runs on sample values, to check the same.
    fn verify_clone(
        &mut self,
        expr: &Expr,
        call: &syn::ExprMethodCall,
        receiver: &Facts,
        callee: &Ident,
    ) -> Option<HoleId> {
        if receiver.iterator {
            if call.method == "cloned" && !receiver.reach.lends {
                self.edits.watch(&call.receiver, Watch::Items);
            }
            return None;
        }
        let (check, probe, private) = (self.holes.field_by_field(), self.holes.probe(), self.root.private());
        self.edits.note_original(&call.receiver, &check, &probe);
        self.edits.add(expr, Edit::Verify { check, probe: callee.clone(), result: Verified::Clone });
        let value = hidden("value", 0);
        let cloner = quote!(cloner({
            #[allow(unused_imports)]
            use #private::NoCloner as _;
            #probe.__cloner(|#value| #private::Given(#value.clone()).clone_result())
        }));
        (call.method == "clone").then(|| self.holes.add(Span::call_site(), cloner))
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
