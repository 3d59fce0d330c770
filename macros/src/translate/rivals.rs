//! Has rustc refuse a method of a user's trait that is named like a built-in one. The runtime's `expansion/lookup.rs`
//! tells how.
//!
//! Each repeated call costs checking time, so there is none where the facts show that the built-in comes first.

use super::place::Place;
use super::reach::Reach;
use super::{Node, Translator};
use crate::instrument::edit::Edit;
use crate::instrument::unreachable::Unreachable;
use crate::instrument::watch::Watch;
use crate::key::Key;
use crate::names::{Root, hidden, mentions, spanning, spelling};
use crate::parse::unfold::bare;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::collections::{BTreeSet, HashSet};
use syn::Expr;
use syntax::methods::Property::*;
use syntax::methods::{Properties, may_be_built_in};
use syntax::{HoleId, LocalId};

/// A method's name, and the number of its arguments.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Called {
    name: String,
    arity: usize,
}

#[derive(Default)]
pub struct Rivals {
    needed: BTreeSet<Called>,
    /// A variable keeps its type, so each of its methods is checked once.
    checked: HashSet<(LocalId, Called)>,
    /// The closures around this point, the outermost first.
    closures: Vec<Closure>,
}

struct Closure {
    variables_before: usize,
    /// The checks of the references that the closure captures. They go before the closure: inside, a check would
    /// capture the variable, and not only its referent.
    checks: TokenStream,
}

impl Called {
    /// The names of the module that holds the rival, and of the type that stands for the method's name.
    fn items(&self) -> [Ident; 2] {
        ["rival", "Named"].map(|item| format_ident!("__{item}{}_{}", self.arity, self.name))
    }
}

/// The runtime's `way`s in which the built-ins of a name take their receivers.
fn ways(method: Properties, has_plain_array: bool) -> Vec<&'static str> {
    let is_of_runtime = has_plain_array && [Watched, TakesViews, NotOfRustArrays].iter().any(|it| method.has(*it));
    let of_array = |way| if is_of_runtime { way } else { "ArrayAsSlice" };
    let mut ways = match () {
        _ if method.has(TakesAsGiven) || method.has(HasMarker) => Vec::new(),
        _ if method.has(MovesView) => vec!["ViewMoved"],
        _ if method.has(OfViews) => vec![if method.has(Writes) { "ViewWritten" } else { "ViewLooked" }],
        _ if method.has(OfAnyType) && method.has(Compares) => vec!["AnyLooked", "Compared"],
        _ if method.has(OfAnyType) => vec!["AnyLooked"],
        _ if method.has(StopsEarly) => vec!["Searched"],
        _ if method.has(Writes) => vec!["Written", of_array("ArrayWritten")],
        _ if [Looks, Lends, Measures, Borrows].iter().any(|it| method.has(*it)) => {
            vec!["Looked", of_array("ArrayLooked")]
        }
        _ => vec!["Value"],
    };
    let further = [(Orders, "Ordered"), (OfRanges, "RangeLooked"), (Counts, "Counted"), (Measures, "ViewLooked")];
    ways.extend(further.into_iter().filter(|(property, _)| method.has(*property)).map(|(_, way)| way));
    ways
}

impl Rivals {
    /// The items that go before the body. Each rival is in a module, so that the real calls do not see it.
    pub fn items(&self, root: &Root, has_plain_array: bool) -> TokenStream {
        let private = root.private();
        let items = self.needed.iter().map(|called| {
            let (name, method) = (&called.name, Ident::new_raw(&called.name, Span::call_site()));
            let ways = ways(Properties::of(name), has_plain_array).into_iter().map(|way| format_ident!("{way}"));
            let ([rival, named], parameters) = (called.items(), vec![quote!(_: ()); called.arity]);
            quote! {
                #[allow(dead_code, nonstandard_style, unreachable_pub)]
                mod #rival {
                    pub trait TheBuiltInThatAGpuWouldRun<Why, Result>: ::core::marker::Sized {
                        fn #method(self, #(#parameters),*) -> Result { loop {} }
                    }
                }
                #[allow(dead_code, nonstandard_style, unreachable_pub)]
                struct #named;
                #[allow(dead_code, nonstandard_style, unreachable_pub)]
                impl #named {
                    fn #method(self, #(#parameters),*) -> #private::BuiltIn { #private::BuiltIn }
                }
                #(impl #private::Takes<#private::way::#ways> for #named {})*
                impl<Receiver: #private::Before<#named, Why>, Why> #rival::TheBuiltInThatAGpuWouldRun<Why, #private::BuiltIn> for Receiver {}
            }
        });
        items.collect()
    }
}

impl<'a> Translator<'a> {
    pub(super) fn closure_after_its_checks(&mut self, expr: &'a Expr, closure: &'a syn::ExprClosure) -> Node<'a> {
        self.rivals.closures.push(Closure { variables_before: self.variables.count(), checks: TokenStream::new() });
        let node = self.closure(expr, closure);
        if let Some(Closure { checks, .. }) = self.rivals.closures.pop().filter(|it| !it.checks.is_empty()) {
            self.edits.add(expr, Edit::After(checks));
        }
        node
    }

    /// Has rustc check which method `call` resolves to. If the receiver may be a number whose type is inferred later,
    /// returns the hole that tells whether it is.
    pub(super) fn check_for_rivals(
        &mut self,
        expr: &Expr,
        call: &syn::ExprMethodCall,
        receiver: &Place,
    ) -> Option<HoleId> {
        let called = Called { name: spelling(&call.method), arity: call.args.len() };
        let (facts, method) = (&receiver.node.facts, Properties::of(&called.name));
        let way = *ways(method, false).first().filter(|_| may_be_built_in(&called.name))?;

        let is_of_numbers = way == "Value" || (method.has(Borrows) && method.has(Compares));
        let may_be_number = is_of_numbers && !facts.iterator && facts.reach != Reach::VIEW;
        if may_be_number {
            self.holes.note_own_number_traits();
            self.holes.note_what_number_bounds_mean_by(&call.method);
        }
        let is_part = matches!(bare(&call.receiver), Expr::Index(part) if matches!(bare(&part.index), Expr::Range(_)));
        let comes_first = is_part || (way == "Value" && (!may_be_number || facts.reach == Reach::DATA));
        let is_checked = match receiver.node.syntax {
            syntax::Expr::Local(local) if !self.holes.has_inner_items() => {
                !self.rivals.checked.insert((local, called.clone()))
            }
            _ => false,
        };
        if !comes_first && !is_checked {
            let code = repeated_call(&called, call.method.span(), self.root);
            self.rivals.needed.insert(called);
            self.add_unreachable(expr, &call.receiver, receiver, code);
        }
        (may_be_number && facts.may_be_inferred_later && !is_part).then(|| {
            let (probe, private, span) = (self.holes.probe(), self.root.private(), Span::call_site());
            let number = hidden("number", 0);
            self.holes.note_foreign_number_traits();
            let before = quote! {
                #[allow(unused_imports)]
                use #private::{NotYetInferred as _, OnAnyOther as _};
                let #number = #private::method_call
            };
            let after = quote!(.__number(); #probe.shown(&#number.to_be_bytes()););
            self.add_unreachable(expr, &call.receiver, receiver, Unreachable { before, name: quote!(()), after });
            self.holes.add(span, quote!(ty(#probe)))
        })
    }

    /// Has `code` name the place `receiver`, which is `written` so, before `expr`.
    pub(super) fn add_unreachable(&mut self, expr: &Expr, written: &Expr, receiver: &Place, code: Unreachable) {
        if let Some(place) = self.unreachable_hook(written, receiver, code) {
            self.edits.watch(expr, Watch::AfterHook(place));
        }
    }

    /// Makes `code` a hook of the place `receiver`, and returns the key by which the caller must run the hook. Returns
    /// `None` if the code goes before a closure that captures the place.
    pub(super) fn unreachable_hook(&mut self, written: &Expr, receiver: &Place, code: Unreachable) -> Option<Key> {
        let may_be_reference = receiver.indices.is_empty() && receiver.root_facts.reach != Reach::DATA;
        let variable = self.names.mention(receiver.root).filter(|_| may_be_reference && !self.holes.has_inner_items());
        let captures = |closure: &&mut Closure| {
            variable.is_some_and(|it| self.variables.is_among_first(it.likeliest, closure.variables_before))
        };
        if let Some(closure) = self.rivals.closures.iter_mut().find(captures) {
            closure.checks.extend(code.on(written));
            return None;
        }
        let constness = &receiver.root_facts.constness;
        // Moved to a variable, a constant would not live for ever.
        let repeats_root = matches!(receiver.root, Expr::Path(_) | Expr::Const(_))
            || (constness.is_rust_constant() && constness.is_settled_constant());
        // A second `None` would have no type to infer its payload from.
        let repeats_root = repeats_root && !mentions(receiver.root.to_token_stream(), &|name| name == "None");
        self.edits.watch(written, Watch::Unreachable { code, repeats_root });
        Some(Key::of(written))
    }
}

/// The call beside its rival. Its errors show at `span`.
fn repeated_call(called: &Called, span: Span, root: &Root) -> Unreachable {
    let ([rival, named], private, root) = (called.items(), root.private(), root.at(span));
    let (method, arguments) = (Ident::new_raw(&called.name, span), vec![quote!(#private::unknown()); called.arity]);
    let stand_in = hidden("stand_in", 0);
    // Only the name has the user's span, or rustc would offer to rewrite the real call as this one.
    let result = spanning(quote!(#stand_in.#method(#(#arguments),*)), (span, span));
    let call = quote_spanned!(span=> #root::__private::method_result(#result));
    let name = match &*called.name {
        "abs" | "signum" | "is_positive" | "is_negative" if called.arity == 0 => {
            quote!({
                #[allow(unused_imports)]
                use #private::WithoutNumTraits as _;
                #private::Signedness((&0i8).abs_sub(&0)).unless_imported(#named)
            })
        }
        _ => quote!(#named),
    };
    Unreachable {
        before: quote! {
            #[allow(unused_imports)]
            use {#rival::TheBuiltInThatAGpuWouldRun as _, #private::{OnAnyOther as _, OnExposed as _}};
            let #stand_in = #private::method_call
        },
        name,
        after: quote!(.__stand_in(); #call;),
    }
}
