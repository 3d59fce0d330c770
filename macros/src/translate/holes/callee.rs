//! The checks that device code may make a call, which only rustc can do.
//!
//! Only `#[diagnostic::on_unimplemented]` on a trait can set the text of rustc's error. So that the text can name the
//! callee or the parameter, each such name gets a trait of its own.

use super::Holes;
use crate::translate::constness::{Constness, Origin};
use crate::translate::edits::EditPlan;

use crate::names::{ends, spanning, spelling};

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Expr;

impl<'a> Holes<'a> {
    /// Adds the hole for the function that `probe` learns, and that the source calls `name`.
    pub fn callee(&mut self, probe: &Ident, name: &Ident, may_be_built_in: bool) -> syntax::HoleId {
        let (span, known) = (name.span(), self.callee_trait(name, may_be_built_in));
        let probe = spanning(probe, (span, span));
        self.add(span, quote_spanned!(span=> callee(#known(#probe).__callee())))
    }

    /// As [`Self::callee`], for a call that may be that of a plain function with a counterpart. `function` learns the
    /// function's own type.
    pub fn callee_or_counterpart(
        &mut self,
        probe: &Ident,
        function: &Ident,
        name: &Ident,
        arity: usize,
    ) -> syntax::HoleId {
        let (private, of_arity) = (self.root.private(), format_ident!("Of{arity}"));
        let (checked, counterpart) = (self.hidden("checked"), self.hidden("counterpart"));
        self.statements.extend(quote! {
            let (#checked, #counterpart) = {
                #[allow(unused_imports)]
                use #private::counterpart_imports::{#of_arity as _, OfAnyOther as _};
                (&#function).__or_counterpart(#probe)
            };
        });
        let (span, known) = (name.span(), self.callee_trait(name, false));
        let checked = spanning(checked, (span, span));
        self.add(span, quote_spanned!(span=> callee(#known(#checked).__callee().or(#counterpart))))
    }

    /// Makes rustc refuse a run-time `argument` if its parameter is `#[specialize]`.
    pub fn check_not_specialized(
        &mut self,
        edits: &EditPlan,
        callee: &Ident,
        from_end: usize,
        argument: &Expr,
        constness: &Constness,
    ) {
        let at = ends(argument);
        let (mut callee, root) = (callee.to_token_stream(), self.root.at(at.0));
        let mut check = quote_spanned!(at.0=> #root::__private::run_time_argument);
        match constness {
            // A call of an ordinary function in the argument has its own error, which says how to make the call a
            // constant.
            Constness::Constant(constant) => {
                for inner in constant.calls.iter().filter_map(|call| edits.callee_probe(*call)) {
                    callee = quote!(#inner.if_callable(#callee));
                }
            }
            Constness::RunTime(origin) => check = self.argument_trait(origin, at.0).unwrap_or(check),
        }
        let callee = spanning(callee, at);
        self.statements.extend(quote_spanned!(at.0=> #check::<#from_end, _>(#callee);));
    }

    /// Declares a function that makes the same check as the runtime's `run_time_argument`, but whose error names the
    /// parameter that the value comes from. Returns its name, or `None` if the value comes from no number parameter.
    fn argument_trait(&mut self, origin: &Origin, span: Span) -> Option<TokenStream> {
        let (parameter, true) = origin.parameter_to_specialize() else { return None };
        let cause @ Origin::Parameter(name, _) = origin.first_cause() else { return None };
        let is_new = self.argument_traits.insert(spelling(name));
        let function = format_ident!("run_time_argument_from_{}", spelling(name), span = span);
        if is_new {
            let message =
                format!("the argument for a #[specialize] parameter must be a constant, but {}", cause.explanation());
            let note = format!("to compile one kernel for each value, write `#[specialize] {parameter}`");
            let (private, bound) = (self.root.private(), format_ident!("TakesRunTime_{}", spelling(name), span = span));
            let bounds = quote_spanned!(span=> F: #bound<N>);
            self.prologue.extend(quote! {
                #[diagnostic::on_unimplemented(message = #message, label = "not a constant", note = #note)]
                #[allow(nonstandard_style)]
                trait #bound<const N: usize> {}
                #[diagnostic::do_not_recommend]
                impl<const N: usize, F: #private::TakesRunTime<N>> #bound<N> for F {}
            });
            self.prologue.extend(quote_spanned! {span=>
                #[allow(nonstandard_style)]
                fn #function<const N: usize, #bounds>(_: #private::Probe<F>) {}
            });
        }
        Some(function.into_token_stream())
    }

    /// Declares, once for each name, a function that passes a callee's probe on and compiles only if device code may call
    /// that callee as `name`. Returns the function's name.
    pub fn callee_trait(&mut self, name: &Ident, may_be_built_in: bool) -> Ident {
        let (span, name) = (name.span(), spelling(name));
        let (function, bound) =
            if may_be_built_in { ("device_method", "DeviceMethod") } else { ("device_call", "DeviceFunction") };
        let function = format_ident!("{function}_of_{name}", span = span);
        if !self.callee_traits.insert(function.to_string()) {
            return function;
        }
        let (private, bound) = (self.root.private(), format_ident!("{bound}_{name}", span = span));
        let message = format!("`{name}` is not a #[device] function, so device code cannot call it");
        let notes = if may_be_built_in {
            [
                format!("if `{name}` is yours, put #[device] on its `impl`, and on its trait if it has one"),
                "the GPU has only some methods of the standard library: write this one out, or as a loop".into(),
            ]
        } else {
            [format!("if `{name}` is yours, put #[device] on it or on its `impl`"), other_way_to_call(&name)]
        };
        let is_built_in = if may_be_built_in { quote!({ #private::is_built_in(#name) }) } else { quote!(false) };
        self.prologue.extend(quote! {
            #[diagnostic::on_unimplemented(message = #message, label = "not callable on the GPU", #(note = #notes),*)]
            #[allow(nonstandard_style)]
            trait #bound {}
            #[diagnostic::do_not_recommend]
            impl<F: #private::Allowed<#is_built_in>> #bound for F {}
        });
        self.prologue.extend(quote_spanned! {span=>
            #[allow(nonstandard_style)]
            fn #function<F: #bound>(callee: #private::Probe<F>) -> #private::Probe<F> {
                callee
            }
        });
        function
    }
}

/// Advice for a callee that device code cannot call. rustc reads the advice as a format, so its braces are doubled.
fn other_way_to_call(name: &str) -> String {
    match name {
        "min" | "max" => format!("for numbers, write `a.{name}(b)` or `cmp::{name}(a, b)`"),
        "swap" | "replace" | "drop" => format!("for that of the standard library, write `mem::{name}(..)`"),
        "default" => "in place of a derived `Default`, write a `#[device] impl Default`".into(),
        _ => format!("to evaluate a `const fn` while compiling, write `const {{{{ {name}(..) }}}}`"),
    }
}
