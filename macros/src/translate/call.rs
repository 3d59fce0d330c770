//! Calls of functions and methods.

use super::expr::{joined, start};
use super::facts::{Constness, Facts, Origin};
use super::path::{as_ident, last_two};
use super::text::{list, optional, text};
use super::{Node, Translator};
use crate::edit::{Edit, Key};
use crate::names::{ends, is_capitalized, relocate, spelling};
use crate::types;
use crate::unfold::bare;
use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;

/// The methods that keep a size constant.
const FOLDING_METHODS: [&str; 5] = ["min", "max", "pow", "div_ceil", "next_power_of_two"];
const ITERATOR_SOURCES: [&str; 8] =
    ["iter", "iter_mut", "into_iter", "chunks", "chunks_mut", "chunks_exact", "chunks_exact_mut", "windows"];
const ITERATOR_ADAPTORS: [&str; 11] =
    ["zip", "enumerate", "rev", "step_by", "skip", "take", "copied", "cloned", "map", "filter", "take_while"];

impl<'a> Translator<'a> {
    pub(super) fn call(&mut self, expr: &'a Expr, call: &'a syn::ExprCall) -> Node<'a> {
        if let Some(array) = self.declaration(expr, None) {
            return array;
        }
        let is_variable = as_ident(&call.func).is_some_and(|name| self.scopes.find(name).is_some());
        let path = match bare(&call.func) {
            Expr::Macro(found) => return self.opened_macro(expr, &found.mac, call),
            Expr::Path(path) if !is_variable => path,
            _ => {
                let closure = self.expr(&call.func);
                let node = self.invoke(expr, closure.text, call, closure.facts.plain);
                return Node { facts: node.facts.caused_by(expr), ..node };
            }
        };
        let (owner, Some(name)) = last_two(path) else { return self.refuse(expr, "expected a name") };
        if let Some(message) =
            owner.into_iter().chain([name]).find_map(|name| types::refusal_of_name(&name.to_string()))
        {
            return self.refuse(expr, message);
        }
        let owner_name = owner.map(spelling).unwrap_or_default();
        match (owner_name.as_str(), spelling(name).as_str()) {
            _ if self.const_calls.contains(&Key::of(expr)) => self.rust_constant(expr),
            (_, "size_of" | "align_of") if call.args.is_empty() => self.rust_constant(expr),
            (_, "Some") => {
                let (payload, facts) = self.exprs(&call.args);
                Node { text: text!("Some", payload), facts }
            }
            _ if is_capitalized(name) => {
                self.edit(expr, Edit::Constructor);
                self.structure(
                    expr,
                    call.args.iter().enumerate().map(|(i, value)| (i.to_string(), value)).collect(),
                    None,
                )
            }
            ("cmp", "min" | "max") | ("mem", "swap" | "replace") => self.core_function(expr, name, call),
            _ => match owner.filter(|owner| self.is_number_type(owner)) {
                Some(owner) => {
                    let function = self.number_function(&call.func, owner, name);
                    self.invoke(expr, function, call, true)
                }
                None => {
                    let is_about_threads = ["thread", "block", "grid", "warp"].contains(&owner_name.as_str());
                    self.device_call(expr, call, name, is_about_threads)
                }
            },
        }
    }

    /// `f32::sqrt` and the like.
    pub(super) fn number_function(&mut self, path: &Expr, owner: &Ident, name: &Ident) -> String {
        let (span, private) = (ends(path).0, self.root.private());
        let unplaced = relocate(
            if let Expr::Path(path) = bare(path) { owner_tokens(path) } else { quote!(#owner) },
            Span::call_site(),
        );
        let ty = self.hole(Span::call_site(), quote!(of::<#unplaced>()));
        let known = self.callee_trait(name, types::is_primitive(owner) || !self.signature.has_foreign_bound());
        self.out.holes.extend(quote_spanned!(span=> #known(#private::Probe::<#private::OrdinaryFunction>::NEW);));
        text!("Function", self.at(span), spelling(name), optional(Some(ty)))
    }

    fn core_function(&mut self, expr: &'a Expr, name: &Ident, call: &'a syn::ExprCall) -> Node<'a> {
        for argument in &call.args {
            if let Expr::Reference(reference) = bare(argument)
                && let Some(variable) = as_ident(&reference.expr)
            {
                self.scopes.rebind(variable);
            }
        }
        let function = text!("Function", self.at(name.span()), name, "-");
        self.invoke(expr, function, call, true)
    }

    fn invoke(&mut self, expr: &'a Expr, function: String, call: &'a syn::ExprCall, is_plain: bool) -> Node<'a> {
        let (arguments, mut facts) = self.exprs(&call.args);
        let folds = matches!(bare(&call.func), Expr::Path(path) if last_two(path).1.is_some_and(is_folding) && path.path.get_ident().is_none());
        facts.plain &= is_plain;
        facts = if folds {
            Facts { constness: facts.constness.clone().and(&Constness::FOLDED), ..facts }
        } else {
            maybe_const_call(expr, facts)
        };
        Node { text: text!("Invoke", function, arguments), facts }
    }

    fn device_call(
        &mut self,
        expr: &'a Expr,
        call: &'a syn::ExprCall,
        name: &Ident,
        is_about_threads: bool,
    ) -> Node<'a> {
        let nodes: Vec<_> = call.args.iter().map(|argument| self.expr(argument)).collect();
        let callee = self.callee(expr, name, false, call.args.iter().zip(&nodes));
        let (arguments, facts) = joined(&nodes);
        let facts = if is_about_threads {
            facts.caused_by(expr)
        } else {
            Facts { plain: false, ..maybe_const_call(expr, facts) }
        };
        Node { text: text!("Call", self.at(start(expr)), callee, arguments), facts }
    }

    pub(super) fn method_call(&mut self, expr: &'a Expr, call: &'a syn::ExprMethodCall) -> Node<'a> {
        if self.const_calls.contains(&Key::of(expr)) {
            return self.rust_constant(expr);
        }
        let (name, place) = (spelling(&call.method), self.place(&call.receiver));
        let writes =
            ["fill", "swap", "copy_from_slice", "reverse", "store"].contains(&&*name) || name.ends_with("_mut");
        if (writes || name.starts_with("atomic_"))
            && let Some(refused) = self.refuse_constant_memory(expr, &place)
        {
            return refused;
        }
        self.track_receiver(&call.receiver, &place, &name);
        let receiver = &place.node.facts;
        let nodes: Vec<_> = call.args.iter().map(|argument| self.expr(argument)).collect();
        // These take their type from their use, and a method cannot be called on them before that is known.
        let is_inferred = name == "into" || (receiver.iterator && matches!(&*name, "sum" | "product"));
        let (callee, result) = if is_inferred {
            (None, Some(self.type_hole(expr, Edit::Probe)))
        } else {
            let is_built_in = receiver.iterator || !self.signature.has_foreign_bound() || is_about_length(&name);
            let callee = self.callee(expr, &call.method, is_built_in, call.args.iter().zip(&nodes));
            (Some(callee), (name == "load").then(|| self.type_hole(expr, Edit::Probe)))
        };
        self.hoist(expr, None, &place, false);

        let mut facts = Facts::joined([receiver].into_iter().chain(nodes.iter().map(|node| &node.facts)));
        facts = match &*name {
            "len" | "shape" if receiver.sized => Facts::new(Constness::FOLDED, true),
            _ if is_about_length(&name) => Facts::run_time(Origin::Expr(expr), true),
            _ if is_folding(&call.method) => {
                Facts { constness: facts.constness.clone().and(&Constness::FOLDED), ..facts }
            }
            _ => Facts { lends: name.ends_with("_mut") || facts.lends, ..maybe_const_call(expr, facts) },
        };
        facts.sized = receiver.sized && matches!(&*name, "flat" | "flat_mut" | "row" | "row_mut");
        facts.iterator =
            ITERATOR_SOURCES.contains(&&*name) || (receiver.iterator && ITERATOR_ADAPTORS.contains(&&*name));
        let (at, arguments) = (self.at(call.method.span()), list(nodes.iter().map(|node| &node.text)));
        Node { text: text!("Method", at, name, optional(callee), optional(result), place.node.text, arguments), facts }
    }
}

fn is_folding(name: &Ident) -> bool {
    FOLDING_METHODS.iter().any(|folding| name == folding)
}

fn is_about_length(name: &str) -> bool {
    matches!(name, "len" | "shape" | "is_empty")
}

/// The type in `Type::name` or `<Type>::name`.
fn owner_tokens(path: &syn::ExprPath) -> proc_macro2::TokenStream {
    if let Some(qself) = &path.qself {
        return qself.ty.to_token_stream();
    }
    let (colons, owner) = (path.path.leading_colon, path.path.segments.iter().take(path.path.segments.len() - 1));
    quote!(#colons #(#owner)::*)
}

/// A call on Rust constants is a constant if a size needs it to be one. It is then taken for that of a `const fn`.
fn maybe_const_call<'a>(call: &'a Expr, mut facts: Facts<'a>) -> Facts<'a> {
    facts.constness = match facts.constness {
        Constness::Constant { rust: true, .. } => Constness::Constant { rust: true, calls: vec![Key::of(call)] },
        Constness::Constant { .. } => Constness::RunTime(Origin::Call(call).into()),
        Constness::RunTime(_) => Constness::RunTime(Origin::Expr(call).into()),
    };
    facts
}
