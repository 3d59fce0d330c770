//! Blocks, `let`s, items and attributes.

use super::facts::{Constness, Facts, Origin};
use super::location::at;
use super::{Node, Translator};
use crate::errors::snippet;
use crate::instrument::edit::Key;
use crate::names::ends;
use crate::types;
use syn::{Expr, Item, Pat, Stmt};
use syntax::{Statement, Tail};

pub fn is_lint_or_doc(attribute: &syn::Attribute) -> bool {
    let is_for_a_tool = attribute.path().segments.first().is_some_and(|first| first.ident == "rustfmt");
    is_for_a_tool
        || ["allow", "expect", "warn", "deny", "forbid", "doc"].iter().any(|name| attribute.path().is_ident(name))
}

impl<'a> Translator<'a> {
    pub(super) fn block(&mut self, block: &'a syn::Block) -> Node<'a, syntax::Block> {
        let mark = self.scopes.mark();
        self.scopes.hide_behind_items(block);
        let items = self.items(block);
        self.scopes.items.push(items);
        let (mut statements, mut tail) = (Vec::new(), None);
        let (mut facts, mut effect) = (Facts::rust_constant(true), None);
        for (position, statement) in block.stmts.iter().enumerate() {
            match statement {
                Stmt::Local(local) => statements.push(self.let_statement(local)),
                Stmt::Expr(expr, semicolon) => {
                    let (at, node) = (at(super::expr::start(expr)), self.expr(expr));
                    if semicolon.is_none() && position + 1 == block.stmts.len() {
                        (tail, facts) = (Some(Box::new(Tail { at, expr: node.syntax })), node.facts);
                    } else {
                        effect = effect.or(Some(expr));
                        statements.push(Statement::Expr { at, expr: node.syntax });
                    }
                }
                Stmt::Item(_) | Stmt::Macro(_) => {}
            }
        }
        if let Some(effect) = effect {
            facts = facts.at_run_time(effect);
        } else if !statements.is_empty() {
            facts.constness = facts.constness.and(&Constness::FOLDED);
        }
        self.scopes.items.pop();
        self.scopes.leave(mark);
        Node { syntax: syntax::Block { statements, tail }, facts }
    }

    /// Those of the body itself move to the top of the function, where holes see them. Holes repeat the others.
    fn items(&mut self, block: &'a syn::Block) -> Vec<&'a Item> {
        let items =
            block.stmts.iter().filter_map(|statement| if let Stmt::Item(item) = statement { Some(item) } else { None });
        if self.scopes.items.is_empty() {
            return Vec::new();
        }
        let (repeatable, others): (Vec<_>, Vec<_>) =
            items.partition(|item| matches!(item, Item::Const(_) | Item::Use(_)));
        for item in others {
            self.out
                .errors
                .add(item, "an inner block can hold only `const` and `use` items: move this one further out");
        }
        repeatable
    }

    fn let_statement(&mut self, local: &'a syn::Local) -> Statement {
        self.check_attributes(&local.attrs, false);
        let at = at(local.let_token.span);
        let Some(init) = &local.init else {
            let facts = Facts::run_time(Origin::Pattern("given its value later"), false);
            return Statement::Declare(self.late_pattern(&local.pat, &facts));
        };
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            untyped => (untyped, None),
        };
        self.name_parts(pattern, &init.expr);
        self.expect_type(ty, Some(&init.expr));
        let mut value = match self.declaration(&init.expr, Some(pattern)) {
            Some(array) => array,
            None => self.expr(&init.expr),
        };
        if ty.is_some_and(|ty| matches!(types::bare(ty), syn::Type::Path(_))) {
            self.keep_written_type(&init.expr, &value.facts);
        }
        if let Some(error) = ty.and_then(|ty| types::refusal(ty).or_else(|| self.array_type_refusal(ty))) {
            // Its value would only repeat the mistake.
            self.out.edits.remove(&Key::of(&init.expr));
            value = self.refuse_with(&init.expr, error);
        }
        self.note_let(&local.pat, &init.expr, &value.facts, init.diverge.is_some());
        let otherwise = init.diverge.as_ref().map(|(_, otherwise)| self.expr(otherwise).syntax);
        let definition = self.arithmetic_of_constants(&init.expr);
        let (variable, is_usize) = (self.scopes.count(), ty.is_none_or(|ty| snippet(ty) == "usize"));
        let is_plain_name = matches!(pattern, Pat::Ident(name) if name.mutability.is_none() && name.by_ref.is_none());
        self.definitions.extend(definition.filter(|_| is_plain_name && is_usize).map(|found| (variable, found)));
        let pattern = self.let_pattern(&local.pat, &value.facts, init);
        Statement::Let { at, pattern, value: value.syntax, otherwise }
    }

    /// Refuses every attribute that would change the meaning, and tells whether `#[unroll]` is among them.
    pub(super) fn check_attributes(&mut self, attributes: &[syn::Attribute], on_for: bool) -> bool {
        let mut unroll = false;
        for attribute in attributes.iter().filter(|attribute| !is_lint_or_doc(attribute)) {
            let message = match snippet(attribute.path()).as_str() {
                "unroll" if on_for && !matches!(attribute.meta, syn::Meta::Path(_)) => {
                    "#[unroll] takes no arguments".into()
                }
                "unroll" if on_for => {
                    unroll = true;
                    continue;
                }
                "cfg" | "cfg_attr" => "#[cfg] is not supported inside device code: write `if cfg!(..)`".into(),
                name => crate::parse::attributes::advice(name).map(String::from).unwrap_or_else(|| {
                    format!("unknown attribute #[{name}]: inside device code there is only #[unroll], on a `for` loop")
                }),
            };
            self.out.errors.add(attribute, message);
        }
        unroll
    }

    pub(super) fn check_attributes_of(&mut self, expr: &Expr) {
        macro_rules! attributes {
            ($($variant:ident)*) => {
                match expr {
                    $(Expr::$variant(inner) => &inner.attrs[..],)*
                    _ => &[],
                }
            };
        }
        let attributes = attributes!(Array Assign Binary Block Break Call Cast Closure Const Continue Field Group If Index
            Let Lit Loop Macro Match MethodCall Paren Path Range Reference Repeat Return Struct Try Tuple Unary Unsafe While);
        self.check_attributes(attributes, false);
    }

    /// `value` where a hole can evaluate it: among the items that it sees.
    pub(super) fn among_items(&self, value: impl quote::ToTokens) -> proc_macro2::TokenStream {
        let span = ends(&value).0;
        let blocks = self.scopes.items.iter().rev().filter(|items| !items.is_empty());
        blocks.fold(
            value.into_token_stream(),
            |inner, items| quote::quote_spanned!(span=> { #(#[allow(warnings)] #items)* #inner }),
        )
    }
}
