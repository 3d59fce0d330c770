//! Blocks and `let`s.

use super::constness::{Constness, Origin};
use super::facts::Facts;
use super::location::at;
use super::{Node, Translator, refusals};
use crate::key::Key;
use crate::types;
use syn::{Pat, Stmt};
use syntax::{Statement, Tail};

impl<'a> Translator<'a> {
    pub(super) fn block(&mut self, block: &'a syn::Block) -> Node<'a, syntax::Block> {
        self.holes.enter_block(block);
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
        self.holes.leave_block();
        Node { syntax: syntax::Block { statements, tail }, facts }
    }

    fn let_statement(&mut self, local: &'a syn::Local) -> Statement {
        let at = at(local.let_token.span);
        let Some(init) = &local.init else {
            let facts = Facts::run_time(Origin::Pattern("given its value later"), false);
            return Statement::Declare(self.binding_pattern(&local.pat, &facts));
        };
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            untyped => (untyped, None),
        };
        self.hints.name_parts(pattern, &init.expr);
        self.hints.expect_type(ty, Some(&init.expr));
        let mut value = self.expr(&init.expr);
        if ty.is_some_and(|ty| matches!(types::bare(ty), syn::Type::Path(_))) {
            self.edits.keep_written_type(&init.expr, &value.facts);
        }
        if let Some(error) = ty.and_then(|ty| {
            crate::check::types::refusal(ty)
                .or_else(|| refusals::variable_in_array_type(ty, self.names, &self.variables))
        }) {
            // An error in the value would only repeat the mistake in the type.
            self.edits.by_node.remove(&Key::of(&init.expr));
            value = self.refuse_with(&init.expr, error);
        }
        let subject = self.subject(&init.expr, &value.facts);
        self.edits.note_let(&local.pat, &subject, init.diverge.is_some());
        let otherwise = init.diverge.as_ref().map(|(_, otherwise)| self.expr(otherwise).syntax);
        self.sizes.note_definition(pattern, ty, &init.expr, &self.holes);
        let pattern = self.let_pattern(&local.pat, &value.facts, init);
        Statement::Let { at, pattern, value: value.syntax, otherwise }
    }
}
