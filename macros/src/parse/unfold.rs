//! Opens the macros that device code may use, so that their arguments are expressions like any other.
//!
//! `assert!(a, "{b}")` becomes a call whose callee is the empty macro: `assert!{}(a, "{b}", b = b)`. The rewriter folds
//! it back. `matches!` becomes the `match` that it stands for.

use crate::names::{Root, check_is_standard, ends};
use crate::parse::format::inline_names;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Stmt, Token, parse_quote_spanned};

/// How many arguments come before the format string of a macro that device code may use.
pub fn leading_arguments(name: &str) -> Option<usize> {
    match name.trim_start_matches("debug_") {
        "assert" => Some(1),
        "assert_eq" | "assert_ne" => Some(2),
        _ => matches!(name, "panic" | "unreachable" | "todo" | "unimplemented" | "println" | "print").then_some(0),
    }
}

pub fn macro_name(mac: &syn::Macro) -> String {
    mac.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// Opens the macros in `body`. Returns statements that compile only if each `matches!` is the standard library's.
pub fn unfold(body: &mut syn::Block, root: &Root) -> TokenStream {
    let mut unfold = Unfold { root, imports: Vec::new(), checks: TokenStream::new() };
    // The body's own imports move to the top of the function, where the checks see them.
    visit_mut::visit_block_mut(&mut unfold, body);
    unfold.checks
}

/// The arguments of a macro that `leading_arguments` knows, or why they do not parse.
pub fn arguments(mac: &syn::Macro) -> syn::Result<Punctuated<Expr, Token![,]>> {
    mac.parse_body_with(Punctuated::parse_terminated)
}

/// Looks through parentheses and the invisible groups of `macro_rules!`.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        _ => expr,
    }
}

pub fn as_string(expr: &Expr) -> Option<&syn::LitStr> {
    if let Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) = bare(expr) { Some(text) } else { None }
}

/// The name of a format's argument, if the argument is named, and its value.
pub fn format_argument(argument: &Expr) -> (Option<&Expr>, &Expr) {
    if let Expr::Assign(named) = argument { (Some(&named.left), &named.right) } else { (None, argument) }
}

struct Unfold<'a> {
    root: &'a Root,
    /// The `use` items of each inner block around this point.
    imports: Vec<TokenStream>,
    checks: TokenStream,
}

impl Unfold<'_> {
    fn check_matches(&mut self, path: &syn::Path) {
        // A macro that is written with its path is checked under another name, so that an unrelated
        // `macro_rules! matches` in scope is no error.
        let name = path.get_ident().cloned().unwrap_or_else(|| Ident::new("standard_matches", ends(path).1));
        // The check calls the macro, since an import may not have the name of a variable in scope.
        let check = check_is_standard(path, &name, quote!(let _ = #name!(0, 0);), self.root);
        self.checks.extend(self.imports.iter().rev().fold(check, |inner, imports| quote!({ #imports #inner })));
    }
}

impl VisitMut for Unfold<'_> {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let imports = block.stmts.iter().filter(|statement| matches!(statement, Stmt::Item(syn::Item::Use(_))));
        self.imports.push(quote!(#(#[allow(warnings, unused_imports)] #imports)*));
        visit_mut::visit_block_mut(self, block);
        self.imports.pop();
    }

    fn visit_item_mut(&mut self, _item: &mut syn::Item) {}

    fn visit_expr_const_mut(&mut self, _block: &mut syn::ExprConst) {}

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        if let Stmt::Macro(syn::StmtMacro { attrs, mac, semi_token }) = stmt {
            let semicolon = semi_token.or(Some(Token![;](ends(&mac).1)));
            *stmt = Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs: attrs.clone(), mac: mac.clone() }), semicolon);
        }
        visit_mut::visit_stmt_mut(self, stmt);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let unfolded = if let Expr::Macro(found) = expr { open(found) } else { None };
        match unfolded {
            Some(Expr::Call(mut call)) => {
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
                *expr = Expr::Call(call);
            }
            Some(other) => {
                if let Expr::Macro(found) = expr {
                    self.check_matches(&found.mac.path);
                }
                *expr = other;
                self.visit_expr_mut(expr);
            }
            None => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

fn open(found: &syn::ExprMacro) -> Option<Expr> {
    let (name, span) = (macro_name(&found.mac), found.mac.delimiter.span().join());
    if name == "matches" {
        let (value, pattern, guard) = found.mac.parse_body_with(parse_matches).ok()?;
        let guard = guard.into_iter();
        return Some(parse_quote_spanned!(span=> (match (#value) { #pattern #(if #guard)* => true, _ => false })));
    }
    let leading = leading_arguments(&name)?;
    let mut args = arguments(&found.mac).ok()?;
    // The editor finds the names in a format by itself.
    if let Some(format) = args.get(leading).and_then(as_string).filter(|_| !crate::editor::in_editor()).cloned() {
        let is_given = |name: &str, argument: &Expr| matches!(argument, Expr::Assign(given) if crate::errors::snippet(&given.left) == name);
        for name in inline_names(&format.value()) {
            if !args.iter().any(|argument| is_given(&name, argument)) {
                let name = Ident::new(&name, format.span());
                args.push(parse_quote_spanned!(format.span()=> #name = #name));
            }
        }
    }
    let mac = syn::Macro { tokens: TokenStream::new(), ..found.mac.clone() };
    let func = Box::new(Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac }));
    Some(Expr::Call(syn::ExprCall { attrs: found.attrs.clone(), func, paren_token: syn::token::Paren(span), args }))
}

fn parse_matches(input: ParseStream) -> syn::Result<(Expr, syn::Pat, Option<Expr>)> {
    let value = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    Ok((value, pattern, guard))
}
