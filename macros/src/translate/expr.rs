//! Dispatches on the kind of expression, and translates tuples, arrays, struct literals and ranges.

use super::constness::Constness;
use super::facts::{Facts, Length, Parts};
use super::reach::Reach;
use super::{Node, Translator, refusals};
use crate::instrument::edit::Edit;
use crate::key::Key;
use crate::names::{is_capitalized, spelling};
use crate::parse::signature::Role;
use crate::resolve::arrays::Declaration;
use crate::resolve::paths::last_name;
use proc_macro2::Span;
use syn::{Expr, Member};

/// The span of an expression's first token, without printing all of a large one.
pub fn start(expr: &Expr) -> Span {
    match expr {
        Expr::Assign(inner) => start(&inner.left),
        Expr::Binary(inner) => start(&inner.left),
        Expr::Cast(inner) => start(&inner.expr),
        Expr::Field(inner) => start(&inner.base),
        Expr::Index(inner) => start(&inner.expr),
        Expr::MethodCall(inner) => start(&inner.receiver),
        Expr::Call(inner) => start(&inner.func),
        Expr::Group(inner) => start(&inner.expr),
        Expr::Paren(inner) => inner.paren_token.span.open(),
        Expr::Block(inner) => inner.block.brace_token.span.open(),
        Expr::ForLoop(inner) => inner.for_token.span,
        Expr::While(inner) => inner.while_token.span,
        Expr::Loop(inner) => inner.loop_token.span,
        Expr::If(inner) => inner.if_token.span,
        Expr::Match(inner) => inner.match_token.span,
        _ => crate::names::ends(expr).0,
    }
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => spelling(name),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

impl<'a> Translator<'a> {
    /// An expression whose value is used.
    pub(super) fn expr(&mut self, expr: &'a Expr) -> Node<'a> {
        if let Some(slice) = self.as_expected_slice(expr) {
            return slice;
        }
        if let Some(error) = self.refusals.get(&Key::of(expr)) {
            return self.refused_by_the_check(expr, error);
        }
        let node = self.by_its_kind(expr);
        if let (Constness::Constant(constant), Expr::Path(_) | Expr::Call(_) | Expr::MethodCall(_)) =
            (&node.facts.constness, expr)
            && !(constant.calls.is_empty() && constant.methods.is_empty() && constant.doubts.is_empty())
        {
            self.sizes.constants.insert(Key::of(expr), constant.clone());
        }
        node
    }

    fn by_its_kind(&mut self, expr: &'a Expr) -> Node<'a> {
        match expr {
            Expr::Paren(inner) => self.expr(&inner.expr),
            Expr::Group(inner) => self.expr(&inner.expr),
            _ if super::literal::is_untyped(expr) => self.probed_literal(expr),
            Expr::Lit(literal) => super::literal::typed(&literal.lit),
            Expr::Path(path) => self.path(expr, path),
            Expr::Const(_) => self.rust_constant(expr),
            Expr::Field(_) | Expr::Index(_) | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), .. }) => {
                self.read(expr)
            }
            Expr::Reference(reference) => self.borrow(expr, reference),
            Expr::Assign(assign) => self.assign(expr, assign),
            Expr::Unary(unary) => self.unary(expr, unary),
            Expr::Binary(binary) => self.binary(expr, binary),
            Expr::Cast(cast) => self.cast(expr, cast),
            Expr::Range(range) => self.range(range, false),
            Expr::Tuple(tuple) => self.tuple(expr, tuple),
            Expr::Array(array) => self.array(expr, array),
            Expr::Repeat(repeat) => self.repeat(expr, repeat),
            Expr::Struct(literal) => self.struct_literal(expr, literal),
            Expr::Call(call) => self.call(expr, call),
            Expr::MethodCall(call) => self.method_call(expr, call),
            Expr::Macro(found) => self.unopened_macro(expr, &found.mac),
            Expr::Closure(closure) => self.closure_after_its_checks(expr, closure),
            Expr::Block(block) => self.labelled_block(expr, block),
            Expr::Unsafe(block) => self.plain_block(&block.block),
            Expr::If(branch) => self.branch(expr, branch),
            Expr::Let(test) => self.let_in_chain(expr, test),
            Expr::Match(choice) => self.choice(expr, choice),
            Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => self.repetition(expr),
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) | Expr::Try(_) => self.jump(expr),

            _ => self.refuse(expr, "this kind of expression is not supported in device code"),
        }
    }

    fn refused_by_the_check(&mut self, expr: &Expr, error: &syn::Error) -> Node<'a> {
        // A refused dynamic array still counts, so that a launch's `.dynamic_shared(..)` for it is not a second error.
        let rank = Declaration::of(expr).and_then(|array| array.given_rank());
        self.summary.given_ranks.extend(rank.filter(|_| self.signature.role == Role::Kernel));
        self.refuse_with(expr, error.clone())
    }

    pub(super) fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> (Vec<syntax::Expr>, Facts<'a>) {
        let nodes: Vec<_> = exprs.into_iter().map(|expr| self.expr(expr)).collect();
        joined(nodes)
    }

    fn tuple(&mut self, expr: &Expr, tuple: &'a syn::ExprTuple) -> Node<'a> {
        let nodes: Vec<_> = tuple.elems.iter().map(|part| self.expr(part)).collect();
        self.hints.tuples.insert(Key::of(expr), nodes.iter().map(|node| node.facts.clone()).collect());
        let (parts, facts) = joined(nodes);
        Node { syntax: syntax::Expr::Tuple(parts), facts }
    }

    fn array(&mut self, expr: &'a Expr, array: &'a syn::ExprArray) -> Node<'a> {
        let Some(first) = array.elems.first() else {
            return Node {
                syntax: syntax::Expr::Zero(self.type_hole(expr, Edit::Probe)),
                facts: Facts::rust_constant(false),
            };
        };
        let mut nodes = vec![self.expr(first)];
        nodes.extend(array.elems.iter().skip(1).map(|element| self.typed_by_context(element)));
        let (elements, facts) = joined(nodes);
        Node {
            syntax: syntax::Expr::Array(elements),
            facts: Facts { length: Length::OfType, parts: Parts::FoldOnce, ..facts },
        }
    }

    fn repeat(&mut self, expr: &'a Expr, repeat: &'a syn::ExprRepeat) -> Node<'a> {
        if let Some(error) = refusals::variable_in_plain_length(&repeat.len, self.names, &self.variables) {
            return self.refuse_with(expr, error);
        }
        let element = self.expr(&repeat.expr);
        let syntax = syntax::Expr::Repeat { element: element.syntax.into(), ty: self.type_hole(expr, Edit::Probe) };
        Node {
            syntax,
            facts: Facts {
                reach: Reach::DATA,
                length: Length::OfType,
                parts: Parts::DoNotFold,
                ..Facts::joined([&element.facts])
            },
        }
    }

    fn struct_literal(&mut self, expr: &'a Expr, literal: &'a syn::ExprStruct) -> Node<'a> {
        let fields = literal.fields.iter().map(|field| (member_name(&field.member), &field.expr)).collect();
        self.structure(expr, &literal.path, fields, literal.rest.as_deref())
    }

    pub(super) fn structure(
        &mut self,
        expr: &'a Expr,
        path: &syn::Path,
        fields: Vec<(String, &'a Expr)>,
        base: Option<&'a Expr>,
    ) -> Node<'a> {
        let names = fields.iter().map(|(name, _)| name.clone()).collect();
        let (values, facts) = self.exprs(fields.iter().map(|(_, value)| *value).chain(base));
        let syntax =
            syntax::Expr::Struct { ty: self.type_hole(expr, Edit::Probe), name: last_name(path), names, values };
        // Another variant may hold references although this one holds none.
        let is_variant = path.segments.iter().rev().nth(1).is_some_and(|owner| is_capitalized(&owner.ident));
        let is_data = facts.reach == Reach::DATA && !is_variant && !matches!(&*last_name(path), "Ok" | "Err");
        let reach = if is_data { Reach::DATA } else { facts.reach.and(Reach::PRIVATE) };
        Node { syntax, facts: Facts { plain: false, reach, ..facts } }
    }

    /// The ends of a range have one type, which is `usize` in an index.
    pub(super) fn range(&mut self, range: &'a syn::ExprRange, is_index: bool) -> Node<'a> {
        let (start, end) = (range.start.as_deref(), range.end.as_deref());
        let end_is_typed = end.is_some_and(|end| !super::literal::is_untyped(end));
        let start =
            start.map(|start| if is_index || end_is_typed { self.typed_by_context(start) } else { self.expr(start) });
        let end = end.map(|end| if is_index || start.is_some() { self.typed_by_context(end) } else { self.expr(end) });
        let facts = Facts::joined(start.iter().chain(&end).map(|node| &node.facts));
        let inclusive = matches!(range.limits, syn::RangeLimits::Closed(_));
        let [start, end] = [start, end].map(|end| end.map(|node| node.syntax.into()));
        let syntax = syntax::Expr::Range { start, end, inclusive };
        Node {
            syntax,
            facts: Facts {
                iterator: true,
                plain: true,
                reach: Reach::DATA,
                constness: facts.constness.clone().and(&Constness::FOLDED),
                ..facts
            },
        }
    }
}

pub(super) fn joined<'a>(nodes: Vec<Node<'a>>) -> (Vec<syntax::Expr>, Facts<'a>) {
    let facts = Facts::joined(nodes.iter().map(|node| &node.facts));
    (nodes.into_iter().map(|node| node.syntax).collect(), facts)
}
