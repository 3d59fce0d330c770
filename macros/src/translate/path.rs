//! Names: variables, constants and `None`.

use super::facts::{Constness, Facts, Length};
use super::location::at;
use super::reach::Reach;
use super::scope::same_hygiene;
use super::{Node, Translator};
use crate::instrument::edit::Edit;
use crate::names::{ends, is_capitalized, relocate, unsafe_block};
use crate::parse::unfold::bare;
use crate::types;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;

const DECLARATIONS: [&str; 3] = ["array", "dynamic", "dynamic_2d"];
const CUDA_NAMES: [(&str, &str); 5] = [
    ("threadIdx", "thread::idx()"),
    ("blockIdx", "block::idx()"),
    ("blockDim", "block::dim()"),
    ("gridDim", "grid::dim()"),
    ("warpSize", "warp::SIZE"),
];

pub fn as_ident(expr: &Expr) -> Option<&Ident> {
    match bare(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// The last name of a path, and the one before it: a module, or a type also when written `<T>::name`.
pub fn last_two(path: &syn::ExprPath) -> (Option<&Ident>, Option<&Ident>) {
    let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
    let last = names.next();
    (names.next().or(path.qself.as_ref().and_then(|qself| types::as_ident(&qself.ty))), last)
}

/// The type in `Type::name`, `<Type>::name` or `<Type as Trait>::name`.
pub fn owner_tokens(path: &syn::ExprPath) -> TokenStream {
    let mut owner = syn::TypePath { qself: path.qself.clone(), path: path.path.clone() };
    owner.path.segments.pop();
    owner.path.segments.pop_punct();
    match &path.qself {
        Some(qself) if qself.position == owner.path.segments.len() => qself.ty.to_token_stream(),
        _ => owner.into_token_stream(),
    }
}

impl<'a> Translator<'a> {
    pub(super) fn path(&mut self, expr: &'a Expr, path: &'a syn::ExprPath) -> Node<'a> {
        if let Some(name) = as_ident(expr).filter(|name| is_capitalized(name) && self.scopes.may_be_hidden(name)) {
            self.check_is_no_constant(name);
        }
        if let Some(local) = as_ident(expr).and_then(|name| self.local(name)) {
            return local;
        }
        let (owner, Some(name)) = last_two(path) else { return self.refuse(expr, "expected a name") };
        if let Some(message) = owner.and_then(|owner| types::refusal_of_name(&owner.to_string())) {
            return self.refuse(expr, message);
        }
        if name == "None" {
            return self.none(expr);
        }
        if is_capitalized(name) {
            let is_const_generic = self.signature.generics.const_params().any(|parameter| parameter.ident == *name);
            let mut modules = path.path.segments.iter().rev().skip(2);
            let is_number_constant = |owner: &Ident| {
                self.is_number_type(owner)
                    || (owner == "consts" && modules.next().is_some_and(|ty| types::is_primitive(&ty.ident)))
                    || (owner == "warp" && name == "SIZE")
            };
            let plain = is_const_generic || owner.is_some_and(is_number_constant);
            let node = self.rust_constant(expr);
            let facts = if plain { Facts::rust_constant(true) } else { node.facts };
            return Node { facts: Facts { in_constant_memory: true, ..facts }, ..node };
        }
        if let Some((cuda, ours)) = CUDA_NAMES.iter().find(|(cuda, _)| owner.is_none() && name == cuda) {
            return self.refuse(expr, format!("CUDA's `{cuda}` is written `{ours}`"));
        }
        match owner {
            _ if self.is_number_function(path) => {
                Node { syntax: self.number_function(path, name), facts: Facts::refused().caused_by(expr) }
            }
            Some(owner)
                if (owner == "shared" || owner == "local") && DECLARATIONS.iter().any(|known| name == known) =>
            {
                self.refuse(
                    expr,
                    format!("`{owner}::{name}` is not a value: call it here, so that its size can be checked"),
                )
            }
            Some(_) => self.refuse(expr, "a function is not a value in device code: write a closure that calls it"),
            // Most likely a typing mistake, which rustc explains best if it sees it once and in place.
            None => Node {
                syntax: syntax::Expr::Unknown { at: at(name.span()), name: name.to_string() },
                facts: Facts::refused(),
            },
        }
    }

    /// That of `Option`, whose type only a probe can give, or else a variant of the user's.
    fn none(&mut self, expr: &'a Expr) -> Node<'a> {
        // The probe knows the type arguments, in which a slice has become a view.
        let mut path = bare(expr).clone();
        if let Expr::Path(syn::ExprPath { path, .. }) = &mut path {
            path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
        }
        let (probe, value) = (self.probe_with(expr, Edit::Probe), self.among_items(path));
        let hole = self.hole(Span::call_site(), quote!(none(#probe, || #value)));
        Node { syntax: syntax::Expr::Constant(hole), facts: Facts::rust_constant(false).reaching(Reach::PRIVATE) }
    }

    pub(super) fn is_number_type(&self, name: &Ident) -> bool {
        types::is_primitive(name) || self.numeric_generics.contains(name)
    }

    /// Whether `path` can be a function of a number type, and of no type with #[device] functions.
    ///
    /// A trait of the user's may imply `Float` or its kin, for a type parameter and for its associated types.
    pub(super) fn is_number_function(&self, path: &syn::ExprPath) -> bool {
        let has_foreign_bounds = |name: &Ident| self.signature.generics_with_foreign_bounds().contains(&name);
        let by_name = last_two(path).0.is_some_and(|owner| self.is_number_type(owner) || has_foreign_bounds(owner));
        by_name || self.is_associated_function(path)
    }

    /// Whether `path` is `T::Name::function` for a type parameter `T`, however that is spelt.
    pub(super) fn is_associated_function(&self, path: &syn::ExprPath) -> bool {
        let is_parameter = |name: &Ident| self.signature.generics.type_params().any(|known| known.ident == *name);
        let Ok(mut owner) = syn::parse2::<syn::TypePath>(owner_tokens(path)) else { return false };
        let is_projection = owner.qself.is_some() || owner.path.segments.len() > 1;
        while let Some(syn::Type::Path(inner)) = owner.qself.as_ref().map(|qself| types::bare(&qself.ty)) {
            owner = inner.clone();
        }
        is_projection && owner.qself.is_none() && owner.path.segments.first().is_some_and(|it| is_parameter(&it.ident))
    }

    pub(super) fn local(&mut self, name: &Ident) -> Option<Node<'a>> {
        let (likeliest, candidates) = (self.scopes.find(name)?, self.scopes.candidates(name));

        let local = self.scopes.local(likeliest);
        let facts = local.facts.clone();
        self.passed.closures += usize::from(facts.may_meet);
        if candidates.len() == 1 && same_hygiene(local.name, name) {
            return Some(Node { syntax: syntax::Expr::Local(syntax::LocalId(likeliest)), facts });
        }
        // Binding the user's own tokens to numbers lets rustc resolve the name. The editor must not see them twice.
        let unplaced = |name: &Ident| relocate(name.to_token_stream(), Span::call_site());
        let names = candidates.iter().map(|&number| unplaced(self.scopes.local(number).name));
        let (names, name) = (names.collect::<Vec<_>>(), unplaced(name));
        let is_self = name.to_string() == "self";
        let choice = if is_self {
            quote!(#likeliest)
        } else {
            quote!({ #(#[allow(warnings)] let #names = #candidates;)* #name })
        };
        Some(Node { syntax: syntax::Expr::Resolved(self.hole(Span::call_site(), quote!(local(#choice)))), facts })
    }

    /// An expression that rustc evaluates: a `const`, a `static`, or a `const` block.
    pub(super) fn rust_constant(&mut self, expr: &'a Expr) -> Node<'a> {
        let (first, last) = ends(expr);
        let value = if matches!(expr, Expr::Path(_) | Expr::Const(_)) {
            expr.to_token_stream()
        } else {
            quote_spanned!(first=> const { #expr })
        };
        let borrowed = quote_spanned!(first=> &#value);
        // Unless it needs an inner block's items, it is written once, at the top, so that a mistake is reported once.
        let (in_body, in_hole) = if !self.scopes.has_inner_items() {
            let name = self.hidden("constant");
            self.out.prologue.extend(quote!(let #name = #borrowed;));
            (relocate(name.to_token_stream(), first), name.into_token_stream())
        } else if let Expr::Path(_) = expr {
            (quote_spanned!(first=> (#borrowed)), self.among_items(&borrowed))
        } else {
            // The copy in the hole must get the type that rustc infers for the one in the body.
            let probe = self.probe();
            let tied = quote_spanned!(first=> #probe.constant(#borrowed));
            (tied.clone(), self.among_items(tied))
        };
        let current = quote_spanned!(last=> __current());
        let current = quote_spanned!(first=> #in_body.#current);
        let current = unsafe_block(current, first);
        self.edit(expr, Edit::Replace(quote_spanned!(first=> (*#current))));
        let mut facts = Facts::rust_constant(false).reaching(Reach::PRIVATE);
        (facts.length, facts.in_constant_memory) = (Length::OfConstant(self.doubt_of_length(expr, &in_hole)), true);
        if let Expr::Path(_) = expr {
            facts.constness = facts.constness.doubted(self.doubt_of_constant(expr, &in_hole));
        }
        Node { syntax: self.constant_hole(first, in_hole), facts }
    }

    /// `borrowed` is a reference to the constant.
    pub(super) fn constant_hole(&mut self, span: Span, borrowed: TokenStream) -> syntax::Expr {
        syntax::Expr::Constant(self.hole(span, quote_spanned!(span=> constant((#borrowed).__contents()))))
    }

    /// Why a length in the type `[T; length]` is not one that Rust allows.
    pub(super) fn array_type_refusal(&self, ty: &syn::Type) -> Option<syn::Error> {
        let syn::Type::Array(array) = types::bare(ty) else { return None };
        let refusal = self.plain_length_refusal(&array.len).map(|message| syn::Error::new_spanned(&array.len, message));
        refusal.or_else(|| self.array_type_refusal(&array.elem))
    }

    /// Why the length in `[value; length]` is not one that Rust allows.
    pub(super) fn plain_length_refusal(&self, length: &Expr) -> Option<String> {
        struct Variables<'s, 'a>(&'s super::Scopes<'a>, Option<usize>);
        impl syn::visit::Visit<'_> for Variables<'_, '_> {
            fn visit_expr_path(&mut self, path: &syn::ExprPath) {
                self.1 = self.1.or(path.path.get_ident().and_then(|name| self.0.find(name)));
            }
        }
        let mut search = Variables(&self.scopes, None);
        syn::visit::Visit::visit_expr(&mut search, length);
        let local = self.scopes.local(search.1?);
        let (name, length) = (local.name, crate::errors::snippet(length));
        Some(match &local.facts.constness {
            Constness::RunTime(origin) => format!(
                "the length of a plain array must be a constant, but {}\n\
                 help: write `local::array::<T>({length})`, with the parameter `#[specialize] {}`",
                origin.explanation(),
                origin.parameter_to_specialize().0
            ),
            Constness::Constant { .. } => format!(
                "the length of a plain array must be a constant of Rust's, but `{name}` is a variable\n\
                 help: write `local::array::<T>({length})`, which also takes a `let` or a #[specialize] parameter"
            ),
        })
    }
}
