//! Keeps a `macro_rules!` fragment in one piece.
//!
//! A `$value:expr` arrives in an invisible group. rustc ignores such a group in what an attribute gives back, so that
//! `2 * $value` would turn into `2 * a + b`. Real parentheses take its place.

use crate::names::ends;
use crate::parse::limits::follows_a_statement;
use proc_macro2::{Delimiter, Group, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Type};

/// Respells the fragments that syn would refuse or take apart: statements, labels and patterns.
pub fn for_parsing(tokens: TokenStream) -> TokenStream {
    let (mut tokens, mut respelt) = (tokens.into_iter().peekable(), Vec::new());
    while let Some(token) = tokens.next() {
        // A group without fragments is kept as it is, since rebuilding it would lose the spans of its two brackets.
        let (TokenTree::Group(group), true) = (&token, has_fragments(&token)) else {
            respelt.push(token);
            continue;
        };
        let (inside, previous, next) = (for_parsing(group.stream()), respelt.last(), tokens.peek());
        let parts: Vec<_> = inside.clone().into_iter().collect();
        match &parts[..] {
            _ if group.delimiter() != Delimiter::None => {
                respelt.push(group_of(group.delimiter(), inside, group.span()))
            }
            [TokenTree::Ident(word), .., last] if word == "let" => {
                let has_end = is_mark(last, ";") || next.is_some_and(|next| is_mark(next, ";"));
                respelt.extend(inside.into_iter().chain((!has_end).then(|| Punct::new(';', Spacing::Alone).into())));
            }
            [apostrophe, _label] if is_mark(apostrophe, "'") => respelt.extend(inside),
            [.., last] if is_statement(&respelt, last, next) => respelt.extend(inside),
            _ if previous.is_some_and(|previous| is_mark(previous, "@&")) && is_loose_pattern(inside.clone()) => {
                respelt.push(group_of(Delimiter::Parenthesis, inside.clone(), around(&inside)));
            }
            _ => respelt.push(group_of(Delimiter::None, inside, group.span())),
        }
    }
    respelt.into_iter().collect()
}

pub fn has_fragments(token: &TokenTree) -> bool {
    let TokenTree::Group(group) = token else { return false };
    group.delimiter() == Delimiter::None || group.stream().into_iter().any(|inner| has_fragments(&inner))
}

fn is_mark(token: &TokenTree, marks: &str) -> bool {
    matches!(token, TokenTree::Punct(mark) if marks.contains(mark.as_char()))
}

/// Whether a fragment that ends in `last` stands as a statement, or as an arm without a comma.
fn is_statement(before: &[TokenTree], last: &TokenTree, next: Option<&TokenTree>) -> bool {
    let starts_anew = match before {
        [] => true,
        [.., TokenTree::Group(previous)] => previous.delimiter() == Delimiter::Brace,
        [.., equals, arrow] if is_mark(equals, "=") && is_mark(arrow, ">") => true,
        [.., previous] => is_mark(previous, ";"),
    };
    is_mark(last, ";") || (starts_anew && next.is_some_and(|next| follows_a_statement(last, next)))
}

fn is_loose_pattern(tokens: TokenStream) -> bool {
    matches!(Pat::parse_multi.parse2(tokens), Ok(Pat::Or(_) | Pat::Range(_)))
}

fn group_of(delimiter: Delimiter, tokens: TokenStream, span: Span) -> TokenTree {
    let mut group = Group::new(delimiter, tokens);
    group.set_span(span);
    group.into()
}

pub struct Parenthesize;

impl VisitMut for Parenthesize {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr
            && can_come_apart(&group.expr)
        {
            let inner = std::mem::replace(&mut group.expr, Box::new(Expr::PLACEHOLDER));
            let (attrs, paren_token) = (std::mem::take(&mut group.attrs), syn::token::Paren(around(&inner)));
            *expr = Expr::Paren(syn::ExprParen { attrs, paren_token, expr: inner });
        }
    }

    /// Parenthesises the `$ty` in `x as $ty`, since the `<` in `x as $ty < y` would open a list of generics.
    fn visit_expr_cast_mut(&mut self, cast: &mut syn::ExprCast) {
        visit_mut::visit_expr_cast_mut(self, cast);
        if let Type::Group(group) = &*cast.ty {
            *cast.ty =
                Type::Paren(syn::TypeParen { paren_token: syn::token::Paren(around(group)), elem: group.elem.clone() });
        }
    }

    fn visit_macro_mut(&mut self, found: &mut syn::Macro) {
        found.tokens = in_arguments(std::mem::take(&mut found.tokens));
    }
}

fn can_come_apart(expr: &Expr) -> bool {
    use Expr::*;
    match expr {
        Lit(_) => expr.to_token_stream().to_string().starts_with('-'),
        Array(_) | Call(_) | Group(_) | Index(_) | Macro(_) | Paren(_) | Path(_) | Repeat(_) | Tuple(_) => false,
        _ => true,
    }
}

/// The span for parentheses around `fragment`. Lints treat them as the macro's, and errors still point at the user's
/// tokens.
fn around(fragment: impl ToTokens) -> Span {
    Span::call_site().located_at(ends(fragment).0)
}

/// Parenthesises the fragments in a macro's arguments. These are only tokens, so a fragment may be a pattern or a type.
/// One that also parses as an expression can stand in parentheses all the same, except for the `-1` in the pattern
/// `-1..=1`.
fn in_arguments(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let keep = |(position, token): (usize, &TokenTree)| {
        let TokenTree::Group(group) = token else { return token.clone() };
        let fragment = (group.delimiter() == Delimiter::None).then(|| syn::parse2(group.stream()).ok()).flatten();
        let fragment = fragment.filter(|expr| match expr {
            Expr::Binary(_) | Expr::Cast(_) | Expr::Closure(_) | Expr::Range(_) => true,
            _ => can_come_apart(expr) && starts_a_suffix(&tokens[position + 1..]),
        });
        let delimiter = if fragment.is_some() { Delimiter::Parenthesis } else { group.delimiter() };
        group_of(delimiter, in_arguments(group.stream()), fragment.as_ref().map_or(group.span(), around))
    };
    tokens.iter().enumerate().map(keep).collect()
}

/// Whether a field, a method, an index, a call or a `?` comes next.
fn starts_a_suffix(rest: &[TokenTree]) -> bool {
    match rest {
        [TokenTree::Punct(mark), TokenTree::Ident(_) | TokenTree::Literal(_), ..] if mark.as_char() == '.' => true,
        [TokenTree::Punct(mark), ..] => mark.as_char() == '?',
        [TokenTree::Group(group), ..] => matches!(group.delimiter(), Delimiter::Bracket | Delimiter::Parenthesis),
        _ => false,
    }
}
