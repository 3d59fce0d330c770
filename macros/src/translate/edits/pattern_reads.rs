//! Tells the simulator what a pattern reads: the parts that the pattern tests and, after a match, the parts that it
//! copies.
//!
//! The hook takes a reference to the subject apart level by level, so that rustc follows the subject's references as it
//! does for the pattern itself.

use super::EditPlan;
use crate::instrument::watch::{Hook, Watch};
use crate::key::Key;
use crate::names::{ends, hidden, is_capitalized};
use crate::translate::facts::Facts;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::punctuated::Pair;
use syn::{Expr, Pat};

/// What a `let` or a `match` takes apart.
pub struct Subject<'s> {
    pub expr: &'s Expr,
    pub facts: &'s Facts<'s>,
    pub is_typed_variable: bool,
}

/// Writes the hook of one pattern. In the hook, `part_at(depth)` refers to the part of the subject that is being
/// matched at that depth.
struct Reads<'t, 'a> {
    edits: &'t EditPlan<'a>,
    /// Whether a name in capitals is a constant.
    refutable: bool,
}

fn part_at(depth: usize) -> Ident {
    hidden("part", depth)
}

/// The patterns directly inside a tuple, a struct or an array.
fn parts_mut(pattern: &mut Pat) -> Vec<&mut Pat> {
    let parts: Vec<&mut Pat> = match pattern {
        Pat::Tuple(syn::PatTuple { elems, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { elems, .. })
        | Pat::Slice(syn::PatSlice { elems, .. }) => elems.iter_mut().collect(),
        Pat::Struct(structure) => {
            structure.fields.iter_mut().for_each(|field| field.colon_token = Some(Default::default()));
            structure.fields.iter_mut().map(|field| &mut *field.pat).collect()
        }
        _ => Vec::new(),
    };
    parts.into_iter().filter(|part| !matches!(part, Pat::Rest(_))).collect()
}

/// The `..` of `name @ ..`, if that is the pattern.
fn rest_of(pattern: &Pat) -> Option<&Pat> {
    let Pat::Ident(syn::PatIdent { subpat: Some((_, rest)), .. }) = pattern else { return None };
    matches!(**rest, Pat::Rest(_)).then_some(rest)
}

impl Reads<'_, '_> {
    fn is_test(&self, pattern: &Pat) -> bool {
        match pattern {
            Pat::Ident(name) => {
                name.ident == "None" || (self.refutable && name.subpat.is_none() && is_capitalized(&name.ident))
            }
            // `check` has refused characters and strings.
            Pat::Lit(literal) => !matches!(literal.lit, syn::Lit::Char(_) | syn::Lit::Str(_)),
            _ => matches!(pattern, Pat::Range(_) | Pat::Path(_)),
        }
    }

    /// Returns the outermost level of `pattern`, and the code that `code_for` gives for its parts. Each part that has
    /// code is replaced by a name, and the others by `_` or `..`.
    fn level(
        pattern: &Pat,
        depth: usize,
        mut code_for: impl FnMut(&Pat) -> Option<TokenStream>,
    ) -> (Pat, Vec<TokenStream>) {
        let (mut shape, mut code, inner) = (pattern.clone(), Vec::new(), part_at(depth + 1));
        for (position, part) in parts_mut(&mut shape).into_iter().enumerate() {
            let (name, found) = (hidden("field", position), code_for(part));
            let binder = match (&found, rest_of(part)) {
                (Some(_), Some(rest)) => quote!(#name @ #rest),
                (Some(_), None) => quote!(#name),
                (None, rest) => rest.map_or(quote!(_), ToTokens::to_token_stream),
            };
            *part = Pat::Verbatim(binder);
            code.extend(found.map(|found| quote!(match #name { #inner => #found })));
        }
        (shape, code)
    }

    /// Wraps `code` so that it runs on the referent of the part at `depth`, for a `&` in a pattern.
    fn behind_reference(&self, depth: usize, code: TokenStream) -> TokenStream {
        let (private, outer, inner) = (self.edits.root.private(), part_at(depth), part_at(depth + 1));
        quote!(match #private::referent(#outer) { #inner => #code })
    }

    /// Code that tests whether the pattern matches, or `None` if it always does. Sets `reads` if the test may read
    /// shared memory.
    fn test(&self, pattern: &Pat, depth: usize, reads: &mut bool) -> Option<TokenStream> {
        let part = part_at(depth);
        match pattern {
            _ if self.is_test(pattern) => {
                *reads |= !matches!(pattern, Pat::Ident(name) if name.ident == "None");
                let hook = self.edits.hook(ends(pattern).0, true, self.edits.use_named("Data"));
                let hook = hook.on(quote!(*#part));
                Some(quote!(match (#hook, #part).1 { &(#pattern) => true, _ => false }))
            }
            Pat::Paren(syn::PatParen { pat, .. }) | Pat::Type(syn::PatType { pat, .. }) => self.test(pat, depth, reads),
            Pat::Ident(name) => self.test(&name.subpat.as_ref()?.1, depth, reads),
            Pat::Reference(inner) => Some(self.behind_reference(depth, self.test(&inner.pat, depth + 1, reads)?)),
            Pat::Or(choices) => {
                let tests = choices.cases.iter().map(|case| self.test(case, depth, reads).unwrap_or(quote!(true)));
                Some(quote!((#((#tests))||*)))
            }
            Pat::Tuple(_) | Pat::TupleStruct(_) | Pat::Struct(_) | Pat::Slice(_) => {
                let (shape, tests) = Self::level(pattern, depth, |inner| self.test(inner, depth + 1, reads));
                let may_fail = !tests.is_empty() || (self.refutable && matches!(pattern, Pat::TupleStruct(_)));
                may_fail.then(|| quote!(match #part { #shape => true #(&& #tests)*, _ => false }))
            }
            _ => None,
        }
    }

    /// Code that reads what the pattern copies. `whole` is the depth of the enclosing place, if that place may be
    /// shared.
    fn copies(&self, pattern: &Pat, depth: usize, whole: Option<usize>) -> Option<TokenStream> {
        let part = part_at(depth);
        match pattern {
            _ if self.is_test(pattern) => None,
            Pat::Paren(syn::PatParen { pat, .. }) | Pat::Type(syn::PatType { pat, .. }) => {
                self.copies(pat, depth, whole)
            }
            Pat::Ident(name) if name.by_ref.is_some() => self.copies(&name.subpat.as_ref()?.1, depth, whole),
            Pat::Ident(name) => {
                let span = ends(&name.ident).0;
                let root = self.edits.root.at(span);
                // Before edition 2024, a `mut` binding copies its value even when the subject is matched through a
                // reference.
                if whole == Some(depth) || (name.mutability.is_some() && depth > 0) {
                    return Some(quote_spanned!(span=> _ = #root::__private::read(#part)));
                }
                let whole = part_at(whole?);
                Some(quote_spanned!(span=> #root::__private::bound(#whole, #part)))
            }
            Pat::Reference(inner) => {
                Some(self.behind_reference(depth, self.copies(&inner.pat, depth + 1, Some(depth + 1))?))
            }
            Pat::Or(choices) => {
                let copies: Vec<_> = choices.cases.iter().map(|case| self.copies(case, depth, whole)).collect();
                let tests = choices.cases.iter().map(|case| self.test(case, depth, &mut false).unwrap_or(quote!(true)));
                copies.iter().any(Option::is_some).then(|| quote!(#(if (#tests) { #copies } else)* {}))
            }
            Pat::Tuple(_) | Pat::TupleStruct(_) | Pat::Struct(_) | Pat::Slice(_) => {
                let (shape, copies) = Self::level(pattern, depth, |inner| self.copies(inner, depth + 1, whole));
                (!copies.is_empty()).then(|| quote!(match #part { #shape => { #(#copies;)* } _ => {} }))
            }
            _ => None,
        }
    }
}

/// Whether `pattern` is `name` or `mut name`, with or without a type.
fn is_plain_name(pattern: &Pat) -> bool {
    match pattern {
        Pat::Type(typed) => is_plain_name(&typed.pat),
        _ => matches!(pattern, Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none()),
    }
}

/// Lists the patterns in a tuple, and in the tuples in that, each with the fields that lead to it from `path`.
/// Returns false if `pattern` is no tuple, or if a `..` hides the position of a part.
fn flatten_tuple<'p>(pattern: &'p Pat, path: TokenStream, found: &mut Vec<(TokenStream, &'p Pat)>) -> bool {
    let parts = match pattern {
        Pat::Type(syn::PatType { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => {
            return flatten_tuple(pat, path, found);
        }
        Pat::Tuple(tuple) => &tuple.elems,
        _ => return false,
    };
    let is_rest = |part: &Pat| matches!(part, Pat::Rest(_));
    if parts.iter().rev().skip(1).any(is_rest) {
        return false;
    }
    for (position, part) in parts.iter().enumerate().filter(|(_, part)| !is_rest(part)) {
        let position = syn::Index::from(position);
        let path = quote!(#path.#position);
        if !flatten_tuple(part, path.clone(), found) {
            found.push((path, part));
        }
    }
    true
}

impl EditPlan<'_> {
    /// The hook for what `pattern` reads of a subject with these facts, if anything.
    pub fn reads_of(&self, pattern: &Pat, facts: &Facts, in_memory: bool, refutable: bool) -> Option<Hook> {
        if !in_memory && !facts.reach.lends {
            return None;
        }
        let (reads, mut tests_read) = (Reads { edits: self, refutable }, false);
        let (test, copies) =
            (reads.test(pattern, 0, &mut tests_read), reads.copies(pattern, 0, in_memory.then_some(0)));
        let code = match (test, copies) {
            (Some(test), copies) if tests_read || copies.is_some() => quote!(if (#test) { #copies }),
            (_, copies) => copies?,
        };
        let part = part_at(0);
        let after = quote!({ #[allow(warnings)] #part => #code });
        Some(Hook { before: quote!(match), after, span: ends(pattern).0, fields: Vec::new() })
    }

    /// As `reads_of`, for the subject of a `let` or a `match`. Of a tuple in a variable, the hook borrows only the
    /// fields that it reads, since another field may be borrowed or moved.
    fn reads_in_place(&self, pattern: &Pat, subject: &Subject, in_memory: bool, refutable: bool) -> Option<Hook> {
        let reads = |pattern: &Pat| self.reads_of(pattern, subject.facts, in_memory, refutable);
        let whole = reads(pattern)?;
        let mut fields = Vec::new();
        if in_memory || !subject.is_typed_variable || !flatten_tuple(pattern, TokenStream::new(), &mut fields) {
            return Some(whole);
        }
        let tuple_of = |parts: Vec<&Pat>| {
            let elems = parts.into_iter().map(|part| Pair::Punctuated(part.clone(), Default::default())).collect();
            Pat::Tuple(syn::PatTuple { attrs: Vec::new(), paren_token: syn::token::Paren(whole.span), elems })
        };
        let is_tested = |part: &Pat| Reads { edits: self, refutable }.test(part, 1, &mut false).is_some();
        fields.retain(|(_, part)| is_tested(part) || reads(&tuple_of(vec![part])).is_some());
        let (fields, parts) = fields.into_iter().unzip();
        Some(Hook { fields, ..reads(&tuple_of(parts))? })
    }

    /// Notes what the pattern of a `let` reads of `subject`. Returns the key for `Watch::AfterHook`, if there is a
    /// hook.
    pub fn note_let(&mut self, pattern: &Pat, subject: &Subject, refutable: bool) -> Option<Key> {
        if (!refutable && is_plain_name(pattern)) || crate::instrument::temporaries::borrows_temporary(subject.expr) {
            return None;
        }
        let in_memory = self.take_back_read(subject.expr);
        self.watch(subject.expr, Watch::Hook(self.reads_in_place(pattern, subject, in_memory, refutable)?));
        Some(Key::of(subject.expr))
    }

    pub fn note_match(&mut self, expr: &Expr, arms: &[syn::Arm], subject: &Subject) {
        let in_memory = self.take_back_read(subject.expr);
        // Once an arm has tested the whole subject, the others read nothing new.
        let mut is_read = false;
        let hooks: Vec<_> = Vec::from_iter(arms.iter().map(|arm| {
            let hook = if is_read { None } else { self.reads_in_place(&arm.pat, subject, in_memory, true) };
            let first = if let Pat::Or(choices) = &arm.pat { choices.cases.first() } else { Some(&arm.pat) };
            is_read |= matches!(first, Some(Pat::Lit(_) | Pat::Range(_)));
            hook
        }));
        if hooks.iter().any(Option::is_some) {
            self.watch(expr, Watch::Arms(hooks));
        }
    }

    /// Notes what the pattern of a `for`, or those of a closure, read.
    pub fn note_bindings<'p>(&mut self, expr: &Expr, patterns: impl IntoIterator<Item = &'p Pat>, facts: &Facts) {
        let hooks: Vec<_> = patterns.into_iter().map(|pattern| self.reads_of(pattern, facts, false, false)).collect();
        if hooks.iter().any(Option::is_some) {
            self.watch(expr, Watch::Bindings(hooks));
        }
    }
}
