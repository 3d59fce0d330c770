//! Uses of `PartialOrd`, `Index`, `Default` and `From`, which may run a `#[device] impl`. The runtime's
//! `expansion/standard_traits.rs` fills their holes.

use super::facts::{Facts, Length};
use super::location::at;
use super::place::Place;
use super::reach::Reach;
use super::{Node, Translator};
use crate::instrument::edit::Edit;
use crate::instrument::unreachable::Unreachable;
use crate::instrument::watch::Watch;
use crate::names::{ends, hidden, spanning};
use crate::parse::unfold::bare;
use crate::types;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Expr;
use syntax::HoleId;

/// Whether `call` of a function `name` may be that of `Default` or of `From`.
pub fn may_be_standard(name: &Ident, call: &syn::ExprCall) -> bool {
    (name == "default" && call.args.is_empty()) || (name == "from" && call.args.len() == 1)
}

impl<'a> Translator<'a> {
    fn standard_hole(&mut self, uses: TokenStream) -> HoleId {
        let private = self.root.private();
        self.summary.uses_standard_traits = true;
        self.holes.add_by(Span::call_site(), quote!((&&&#private::#uses).__fill_standard))
    }

    /// The hole for an order between `left` and a value of its type.
    pub(super) fn order_hole(&mut self, left: &Expr) -> HoleId {
        let probe = self.probe_with(left, Edit::ProbeShown);
        self.sections.passed.operators += 1;
        self.standard_hole(quote!(Ordered(#probe)))
    }

    /// The hole for `base[index]`, unless `base` is surely no struct of the user's.
    pub(super) fn index_hole(&mut self, index: &syn::ExprIndex, base: &Place) -> Option<HoleId> {
        let facts = &base.node.facts;
        let written = self.names.named_by(&index.expr).and_then(|id| self.sizes.variables.get(&id)?.ty);
        let name = written.and_then(|ty| types::last_name(types::referent(ty))).unwrap_or_default();
        let is_built_in = facts.plain
            || facts.reach == Reach::VIEW
            || matches!(facts.length, Length::OfType | Length::OfValue(_))
            || ["NdView", "NdViewMut", "Array1", "Array2", "Array3"].contains(&&*name);
        if is_built_in || matches!(bare(&index.index), Expr::Range(_)) {
            return None;
        }
        let (of_base, of_index) = (self.holes.probe(), self.probe_with(&index.index, Edit::ProbeAny));
        let code = Unreachable { before: self.private("indexed"), name: quote!(#of_base), after: quote!(;) };
        if let Some(base) = self.unreachable_hook(&index.expr, base, code) {
            self.edits.watch(&index.index, Watch::AfterHookOfBase(base));
        }
        Some(self.standard_hole(quote!(Indexed(#of_base, #of_index))))
    }

    fn private(&self, name: &str) -> TokenStream {
        let (private, name) = (self.root.private(), Ident::new(name, Span::call_site()));
        quote!(#private::#name)
    }

    /// Wraps `node`, a call of `default` or `from`. With a `callee` probe, rustc refuses an ordinary function that no
    /// `#[device] impl` has, unless generics may hide one.
    pub(super) fn standard_call(
        &mut self,
        call: &syn::ExprCall,
        name: &Ident,
        callee: Option<&Ident>,
        node: Node<'a>,
    ) -> Node<'a> {
        let (probe, private) = (self.probe_with(&call.func, Edit::ProbeAny), self.root.private());
        let called = quote!(Called::of((&#probe).__signature()));
        if let Some(callee) = callee.filter(|_| self.signature.type_parameters().next().is_none()) {
            let (span, known) = (name.span(), self.holes.callee_trait(name, false));
            let callee = spanning(quote!((&#private::#called).__or(#callee)), (span, span));
            self.holes.statements.extend(quote_spanned!(span=> let _ = #known(#callee);));
        }
        let overload = self.standard_hole(called);
        self.standard_node(ends(&call.func).0, overload, node)
    }

    /// Wraps `node`, a call of `into` whose result has the probe `result`.
    pub(super) fn conversion_into(
        &mut self,
        call: &syn::ExprMethodCall,
        receiver: &Facts,
        result: &Ident,
        node: Node<'a>,
    ) -> Node<'a> {
        let probe = self.probe_of_operand(&call.receiver, receiver, Edit::Probe);
        if !receiver.plain && !self.signature.may_have_operator_bounds() {
            // Only the `into` of `Into` can give this type, and an inherent one would come before that. A bound
            // such as `Into<f64>` would fix another result.
            let (check, value, into) = (self.private("only_of_the_trait"), hidden("value", 0), &call.method);
            self.holes.statements.extend(quote!(#check(#probe, |#value| #value.#into());));
        }
        let overload = self.standard_hole(quote!(Converted(#probe, #result)));
        self.standard_node(call.method.span(), overload, node)
    }

    fn standard_node(&mut self, span: Span, overload: HoleId, node: Node<'a>) -> Node<'a> {
        self.sections.passed.operators += 1;
        let syntax = syntax::Expr::Standard { at: at(span), overload, call: node.syntax.into() };
        Node { syntax, facts: Facts { plain: false, reach: node.facts.reach.derived(Reach::OWNED), ..node.facts } }
    }
}
