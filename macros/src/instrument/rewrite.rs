//! Applies the edits to the body.
//!
//! Added code carries the spans of the user's tokens, so that errors and faults point at the user's code.

use crate::editor::{PLACEHOLDER, in_editor};
use crate::errors::Errors;
use crate::instrument::edit::{Edit, Edits, Message, Verified};
use crate::instrument::temporaries::leaves_temporary;
use crate::instrument::watch::{Watcher, enclose_else};
use crate::key::Key;
use crate::names::{Root, always, ends, hidden, mentions, relocate, spanning, tied, unsafe_block};
use crate::parse::unfold;
use crate::types;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashMap;
use syn::Expr;
use syn::visit_mut::{self, VisitMut};

/// Applies `edits` to `body`. Returns the `let`s that must go before the body.
pub fn rewrite(body: &mut syn::Block, edits: Edits, root: &Root, errors: &mut Errors) -> TokenStream {
    let mut rewriter = Rewriter { edits, root, errors, hoisted: HashMap::new(), watcher: Watcher::new(root) };
    rewriter.visit_block_mut(body);
    rewriter.watcher.prologue
}

struct Rewriter<'a> {
    edits: Edits,
    root: &'a Root,
    errors: &'a mut Errors,
    hoisted: HashMap<Ident, Expr>,
    watcher: Watcher<'a>,
}

impl VisitMut for Rewriter<'_> {
    fn visit_item_mut(&mut self, _item: &mut syn::Item) {}

    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        *ty = match crate::check::types::refusal(ty) {
            Some(error) => syn::Type::Verbatim(error.into_compile_error()),
            None => types::with_views(ty, self.root),
        };
    }

    fn visit_stmt_mut(&mut self, statement: &mut syn::Stmt) {
        visit_mut::visit_stmt_mut(self, statement);
        if let syn::Stmt::Local(syn::Local { init: Some(init), .. }) = statement
            && let Some(hook) = self.watcher.hook_before(Key::of(&init.expr))
        {
            *statement = syn::Stmt::Expr(Expr::Verbatim(quote!(#hook; #statement)), None);
        }
    }

    fn visit_expr_if_mut(&mut self, branch: &mut syn::ExprIf) {
        visit_mut::visit_expr_if_mut(self, branch);
        enclose_else(branch);
    }

    /// A refused value leaves its variable without a type, so that rustc reports nothing more of the value or the
    /// variable.
    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        let edits = local.init.as_ref().and_then(|init| self.edits.get(&Key::of(&init.expr)));
        if let (syn::Pat::Type(typed), Some([.., Edit::Refuse(_)])) = (&mut local.pat, edits.map(Vec::as_slice)) {
            *typed.ty = syn::parse_quote!(_);
        }
        visit_mut::visit_local_mut(self, local);
    }

    /// Turns a `char`, which `check` has refused, into a byte, so that rustc does not also report a type error.
    fn visit_pat_mut(&mut self, pattern: &mut syn::Pat) {
        if let syn::Pat::Lit(syn::ExprLit { lit, .. }) = pattern
            && let syn::Lit::Char(text) = lit
        {
            *lit = syn::LitByte::new(text.value() as u8, text.span()).into();
        }
        visit_mut::visit_pat_mut(self, pattern);
    }

    /// Narrows the span of a bracket for the editor, which would otherwise link the whole index to `Index` too.
    fn visit_expr_index_mut(&mut self, index: &mut syn::ExprIndex) {
        if in_editor() {
            index.bracket_token = syn::token::Bracket(index.bracket_token.span.open());
        }
        visit_mut::visit_expr_index_mut(self, index);
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        visit_mut::visit_expr_method_call_mut(self, call);
        enclose_prefixed(&mut call.receiver);
    }

    fn visit_expr_try_mut(&mut self, attempt: &mut syn::ExprTry) {
        visit_mut::visit_expr_try_mut(self, attempt);
        enclose_prefixed(&mut attempt.expr);
    }

    fn visit_attributes_mut(&mut self, attributes: &mut Vec<syn::Attribute>) {
        attributes.retain(crate::check::attributes::is_lint_or_doc);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let key = Key::of(expr);
        let mut edits = self.edits.remove(&key).unwrap_or_default();
        edits.retain(|edit| !in_editor() || edit.matters_in_editor());
        let (first, last) = if edits.is_empty() { (Span::call_site(), Span::call_site()) } else { ends(&*expr) };
        let keeps_temporary =
            edits.iter().any(|edit| matches!(edit, Edit::Probe(_) | Edit::ProbeAny(_))) && leaves_temporary(expr);
        if in_editor() || !edits.iter().any(|edit| matches!(edit, Edit::Replace(_) | Edit::Refuse(_))) {
            visit_mut::visit_expr_mut(self, expr);
        }
        for edit in edits {
            let old = std::mem::replace(expr, Expr::PLACEHOLDER);
            *expr = match edit {
                Edit::Watch(watch) => self.watcher.apply(watch, key, old, (first, last)),
                // A branch of an `if` drops its temporaries, and the subject of a `match` does not.
                Edit::Probe(_) | Edit::ProbeAny(_) if keeps_temporary => {
                    let name = relocate(hidden("probed", 0).into_token_stream(), first);
                    let probed = self.apply(edit, Expr::Verbatim(name.clone()), first, last);
                    let arms = quote_spanned!(last=> { #name => #probed });
                    Expr::Verbatim(quote_spanned!(first=> (match (#old) #arms)))
                }
                _ => Expr::Verbatim(self.apply(edit, old, first, last)),
            };
        }
    }
}

impl Rewriter<'_> {
    fn apply(&mut self, edit: Edit, expr: Expr, first: Span, last: Span) -> TokenStream {
        let root = self.root.at(first);
        let in_parentheses = |inside: TokenStream| quote_spanned!(last=> (#inside));
        let tie = |probe: &Ident| {
            let tied = tied(probe, self.root, (first, last));
            quote_spanned!(first=> (#tied))
        };
        match edit {
            Edit::Watch(_) => unreachable!("the watcher applies these"),
            Edit::Replace(_) if in_editor() => quote!((*unsafe { (&#expr).__current() })),
            Edit::Replace(tokens) => tokens,
            Edit::Duplicate => {
                let copy = unsafe_block(quote_spanned!(first=> #root::__private::duplicate(&#expr)), first);
                quote_spanned!(first=> (#copy))
            }
            Edit::Unparsed => match expr {
                Expr::Macro(found) => found.mac.tokens,
                other => other.into_token_stream(),
            },
            // The expression stays as written, since the user may be typing in it.
            Edit::Refuse(error) if in_editor() => {
                if !mentions(expr.to_token_stream(), &|name| name == PLACEHOLDER) {
                    self.errors.push(error);
                }
                expr.into_token_stream()
            }
            Edit::Refuse(error) => {
                let error = error.into_compile_error();
                quote_spanned!(first=> (#error))
            }
            // An `if`, unlike a call, leaks no names into type errors and passes the expected type on.
            Edit::ProbeNumber(probe) => quote_spanned!(first=> (if true { #expr } else { #probe.number() })),
            Edit::Probe(probe) => {
                let always = always();
                quote_spanned!(first=> (if #always { #expr } else { #probe.value() }))
            }
            Edit::ProbeAny(probe) => {
                let always = always();
                quote_spanned!(first=> (if #always { #expr } else { #probe.number() }))
            }
            Edit::ProbeTarget(probe) => {
                let probe = tie(&probe);
                quote_spanned!(first=> (*#probe.target(&mut #expr)))
            }
            Edit::ProbeSharedTarget(probe) => {
                let probe = tie(&probe);
                quote_spanned!(first=> (*#probe.shared_target(&mut #expr)))
            }
            Edit::ProbeShown(probe) => {
                let probe = tie(&probe);
                quote_spanned!(first=> *#probe.shown(&(#expr)))
            }
            Edit::ProbeCompared { probe, check, side } => {
                let (probe, side) = (tie(&probe), Ident::new(side, first));
                quote_spanned!(first=> *#probe.#side(#check, &(#expr)))
            }
            Edit::Verify { check, probe, result } => {
                let (method, arguments) = match result {
                    Verified::Equal => ("equal", quote!(#expr)),
                    Verified::Unequal => ("unequal", quote!(#expr)),
                    Verified::Assertion { equal } => ("asserted", quote!(#expr, #equal)),
                    Verified::Clone => {
                        let call = quote_spanned!(last=> (#expr).copy_of_original(#check, #probe));
                        return quote_spanned!(first=> #root::__private::Given #call);
                    }
                };
                let (probe, method) = (quote_spanned!(first=> (#probe)), Ident::new(method, first));
                let arguments = in_parentheses(quote!(#check, #arguments));
                quote_spanned!(first=> #probe.#method #arguments)
            }
            Edit::Show(probe) => {
                let probe = tie(&probe);
                quote_spanned!(first=> #probe.show(&(#expr)))
            }
            Edit::Resolve(_) if in_editor() => quote!(#expr.device_call_result(#root::__private::Probe::NEW)),
            Edit::Resolve(probe) => {
                let probe = tied(&probe, self.root, (first, last));
                quote_spanned!(last=> #expr.device_call_result(#probe))
            }
            Edit::AsClosure(_) if in_editor() => quote!(#expr.__as_closure(#root::__private::Probe::NEW)),
            Edit::AsClosure(probe) => {
                let probe = tied(&probe, self.root, (first, last));
                quote_spanned!(last=> #expr.__as_closure(#probe))
            }
            Edit::Track(access) => {
                let (access, place) = (Ident::new(access, first), in_parentheses(quote_spanned!(first=> &mut #expr)));
                quote_spanned!(first=> *#root::__private::#access #place)
            }
            Edit::TrackAssignment => match &expr {
                Expr::Assign(syn::ExprAssign { left, .. }) => {
                    quote_spanned!(first=> ({ #expr; #root::__private::write(&mut #left); }))
                }
                _ => expr.into_token_stream(),
            },
            Edit::Parenthesize => in_parentheses(expr.into_token_stream()),
            Edit::After(statements) => quote_spanned!(first=> ({ #statements #expr })),
            Edit::Part => {
                let range = in_parentheses(expr.into_token_stream());
                quote_spanned!(first=> #root::__private::slice_range #range)
            }
            Edit::Whole => quote_spanned!(last=> (#expr)[#root::__private::slice_range(..)]),
            Edit::View { mutable: false } => quote_spanned!(first=> #root::AsMem::as_mem(#expr)),
            Edit::View { mutable: true } => quote_spanned!(first=> #root::AsMemMut::as_mem_mut(#expr)),
            Edit::Hoist(mut name) => {
                self.hoisted.insert(name.clone(), expr);
                name.set_span(name.span().located_at(first));
                // An operator's overflow is reported where its last token is from, which must not be the macro.
                in_parentheses(name.into_token_stream())
            }
            Edit::Hoisted(names) => {
                let names: Vec<_> = names.into_iter().filter(|name| self.hoisted.contains_key(name)).collect();
                let values = names.iter().filter_map(|name| self.hoisted.remove(name));
                quote_spanned!(first=> (match (#(#values,)*) { (#(#names,)*) => #expr }))
            }
            Edit::Lend => quote_spanned!(first=> &mut #expr),
            Edit::Follow => quote_spanned!(first=> *#expr),
            Edit::Constructor | Edit::Declare { .. } | Edit::Macro(_) => match expr {
                Expr::Call(call) => respell_call(edit, call, last, self.root),
                other => other.into_token_stream(),
            },
        }
    }
}

/// Puts parentheses round an operand that an edit has made start with `*`, since a suffix binds more tightly.
fn enclose_prefixed(operand: &mut Expr) {
    let Expr::Verbatim(tokens) = operand else { return };
    if let Some(TokenTree::Punct(first)) = tokens.clone().into_iter().next()
        && first.as_char() == '*'
    {
        *tokens = quote_spanned!(first.span()=> (#tokens));
    }
}

fn respell_call(edit: Edit, call: syn::ExprCall, span: Span, root: &Root) -> TokenStream {
    let syn::ExprCall { attrs, func, args, .. } = call;
    match (edit, *func) {
        (Edit::Declare { shape, at, site }, mut func) => {
            check_element(&mut func, root);
            let site = if in_editor() { quote!(#root::__private::unknown()) } else { site };
            if let Some(shape) = shape {
                return quote_spanned!(span=> #func().declare(#shape, #site));
            }
            let shape = if in_editor() { args.into_token_stream() } else { checked_shape(args, at, root, "shape") };
            quote_spanned!(span=> #func(0usize).declare(#shape, #site))
        }
        (Edit::Macro(message), Expr::Macro(mut found)) => {
            let arguments = macro_arguments(args.iter().collect(), message);
            found.mac.tokens = quote!(#(#arguments),*);
            found.mac.delimiter = syn::MacroDelimiter::Paren(syn::token::Paren(span));
            quote!(#(#attrs)* #found)
        }
        (_, func) => {
            let fields = args.iter().enumerate().map(|(position, value)| {
                let position = syn::Index { index: position as u32, span: ends(value).0 };
                quote!(#position: #value)
            });
            quote_spanned!(span=> #func { #(#fields),* })
        }
    }
}

/// A field of the runtime's `ArrayShape` for `shape`. A value that is no shape gives one and the same error at each
/// such use.
pub fn checked_shape(shape: impl ToTokens, at: (Span, Span), root: &Root, field: &str) -> TokenStream {
    let (root, shape, field) = (root.at(at.0), spanning(shape, at), Ident::new(field, at.0));
    spanning(quote_spanned!(at.0=> #root::__private::array_shape(#shape).#field), at)
}

/// Leaves `array::<Element>` without a type if device code cannot hold an `Element`, so that the mistake is reported
/// once.
fn check_element(function: &mut Expr, root: &Root) {
    if let Expr::Path(path) = function
        && let Some(syn::PathArguments::AngleBracketed(list)) =
            path.path.segments.last_mut().map(|last| &mut last.arguments)
        && let Some(syn::GenericArgument::Type(element)) = list.args.first_mut()
        && !in_editor()
        && !mentions(element.to_token_stream(), &|name| name == "_")
    {
        *element = types::if_holdable(element, root);
    }
}

fn macro_arguments(written: Vec<&Expr>, message: Message) -> Vec<TokenStream> {
    let (kept, message) = match message {
        Message::AsWritten => (&written[..], None),
        Message::Default(text) => (&written[..], Some(text)),
        Message::Formatted { position, closure } => {
            let values = written[position + 1..].iter().map(|argument| unfold::format_argument(argument).1);
            let values = values.filter(|value| unfold::as_string(value).is_none());
            (&written[..position], Some(quote!(#closure(#(#values),*))))
        }
    };
    kept.iter().map(ToTokens::to_token_stream).chain(message.map(|text| quote!("{}", #text))).collect()
}
