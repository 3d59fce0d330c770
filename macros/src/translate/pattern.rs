//! Patterns, and the left side of a destructuring assignment.

use super::Translator;
use super::expr::member_name;
use super::facts::{Constness, Facts, Origin};
use super::path::last_two;
use super::reach::Reach;
use super::scope::Local;
use crate::names::{ends, is_capitalized, spelling};
use crate::parse::unfold::bare;
use proc_macro2::Ident;
use quote::{ToTokens, quote_spanned};
use std::ops::Range;
use std::rc::Rc;
use syn::{Expr, Pat};
use syntax::{Binder, FieldPattern, LocalId, NumberType, Pattern};

/// What a pattern takes apart.
#[derive(Clone)]
struct Subject<'a> {
    facts: Facts<'a>,
    /// The value of a `let`, for saying where a name comes from.
    value: Option<&'a Expr>,
    /// Whether a name in capitals is a constant to compare with, as it is where a pattern may fail.
    refutable: bool,
    late: bool,
    /// After a `|`, the variables that its first alternative declared, which the others share.
    shared: Range<usize>,
}

impl<'a> Subject<'a> {
    fn new(facts: &Facts<'a>) -> Self {
        Self { facts: facts.clone(), value: None, refutable: false, late: false, shared: 0..0 }
    }
}

impl<'a> Translator<'a> {
    pub(super) fn binding_pattern(&mut self, pattern: &'a Pat, facts: &Facts<'a>) -> Pattern {
        self.pattern(pattern, &Subject::new(facts))
    }

    pub(super) fn let_pattern(&mut self, pattern: &'a Pat, facts: &Facts<'a>, init: &'a syn::LocalInit) -> Pattern {
        self.pattern(
            pattern,
            &Subject { value: Some(&init.expr), refutable: init.diverge.is_some(), ..Subject::new(facts) },
        )
    }

    pub(super) fn late_pattern(&mut self, pattern: &'a Pat, facts: &Facts<'a>) -> Pattern {
        self.pattern(pattern, &Subject { late: true, ..Subject::new(facts) })
    }

    pub(super) fn testing_pattern(&mut self, pattern: &'a Pat, tested: &Facts<'a>) -> Pattern {
        let facts = Facts::run_time(Origin::Pattern("bound by a pattern"), tested.plain).reaching(tested.reach);
        self.pattern(pattern, &Subject { refutable: true, ..Subject::new(&facts) })
    }

    fn pattern(&mut self, pattern: &'a Pat, subject: &Subject<'a>) -> Pattern {
        let part = Subject { facts: Facts::joined([&subject.facts]), ..subject.clone() };
        match pattern {
            Pat::Wild(_) => Pattern::Any,
            Pat::Rest(_) => Pattern::Rest,
            Pat::Paren(inner) => self.pattern(&inner.pat, subject),
            Pat::Type(typed) => {
                let facts = subject.facts.clone().with_type(&typed.ty, &self.numeric_generics);
                let inner = self.pattern(&typed.pat, &Subject { facts, ..subject.clone() });
                self.with_declared_type(inner, &typed.ty)
            }
            Pat::Ident(name) if name.ident == "None" => Pattern::None,
            // Where a variable of this name is in scope, no constant is.
            Pat::Ident(name)
                if subject.refutable
                    && is_capitalized(&name.ident)
                    && name.subpat.is_none()
                    && (self.scopes.find(&name.ident).is_none() || self.scopes.may_be_hidden(&name.ident)) =>
            {
                Pattern::Equal(self.pattern_constant(name).into())
            }
            Pat::Ident(name) => self.variable(name, subject),
            Pat::Reference(inner) => Pattern::Deref(self.pattern(&inner.pat, &part).into()),
            Pat::Or(choices) => Pattern::Or(self.alternatives(choices, subject.clone())),
            Pat::Tuple(tuple) => Pattern::Parts(self.tuple_patterns(tuple, part)),
            Pat::Slice(array) => Pattern::Parts(self.patterns(&array.elems, &part)),
            Pat::TupleStruct(some) if some.path.segments.last().is_some_and(|last| last.ident == "Some") => {
                Pattern::Some(self.patterns(&some.elems, &part))
            }
            Pat::TupleStruct(structure) => {
                Pattern::Named(Pattern::Parts(self.patterns(&structure.elems, &part)).into())
            }
            Pat::Struct(structure) => {
                let fields = structure.fields.iter().map(|field| {
                    self.check_attributes(&field.attrs, false);
                    FieldPattern { name: member_name(&field.member), pattern: self.pattern(&field.pat, &part) }
                });
                Pattern::Named(Pattern::Fields(fields.collect()).into())
            }
            Pat::Path(path) if matches!(last_two(path), (Some(owner), Some(name)) if owner == "Option" && name == "None") => {
                Pattern::None
            }
            Pat::Path(path) => Pattern::Equal(self.pattern_constant(path).into()),
            Pat::Lit(literal) => Pattern::Equal(self.pattern_value(&Expr::Lit(literal.clone())).into()),
            Pat::Range(range) => {
                let [start, end] =
                    [&range.start, &range.end].map(|end| end.as_ref().map(|end| self.pattern_value(end).into()));
                Pattern::Range { start, end, inclusive: matches!(range.limits, syn::RangeLimits::Closed(_)) }
            }
            _ => self.refuse_pattern(pattern, "this kind of pattern is not supported in device code"),
        }
    }

    fn refuse_pattern(&mut self, tokens: impl ToTokens, message: &str) -> Pattern {
        self.out.errors.add(tokens, message);
        Pattern::Any
    }

    fn patterns(&mut self, patterns: impl IntoIterator<Item = &'a Pat>, subject: &Subject<'a>) -> Vec<Pattern> {
        patterns.into_iter().map(|pattern| self.pattern(pattern, subject)).collect()
    }

    fn alternatives(&mut self, choices: &'a syn::PatOr, mut subject: Subject<'a>) -> Vec<Pattern> {
        let first = self.scopes.count();
        Vec::from_iter(choices.cases.iter().map(|choice| {
            let pattern = self.pattern(choice, &subject);
            if subject.shared.is_empty() {
                subject.shared = first..self.scopes.count();
            }
            pattern
        }))
    }

    /// In `let (a, b) = (N, x)`, `a` is constant though `b` is not.
    fn tuple_patterns(&mut self, tuple: &'a syn::PatTuple, subject: Subject<'a>) -> Vec<Pattern> {
        let parts = subject
            .value
            .and_then(|value| Some((bare(value), self.tuples.remove(&crate::instrument::edit::Key::of(bare(value)))?)));
        match parts {
            Some((Expr::Tuple(values), facts)) if facts.len() == tuple.elems.len() => {
                let parts = tuple.elems.iter().zip(&values.elems).zip(facts);
                Vec::from_iter(parts.map(|((part, value), facts)| {
                    self.pattern(part, &Subject { facts, value: Some(value), ..subject.clone() })
                }))
            }
            _ => self.patterns(&tuple.elems, &subject),
        }
    }

    fn variable(&mut self, pattern: &'a syn::PatIdent, subject: &Subject<'a>) -> Pattern {
        let name = &pattern.ident;
        if pattern.by_ref.is_some() && pattern.mutability.is_some() {
            self.refuse_pattern(pattern, "`ref mut` is not supported in device code: match on `&mut value` instead");
        }
        if subject.refutable {
            self.check_is_no_constant(name);
        }
        let mut facts = subject.facts.clone();
        facts.in_constant_memory &= subject.value.is_none();
        facts.length = facts.length.in_variable(name, self.hindsight.replaced.contains(&std::ptr::from_ref(name)));
        if pattern.by_ref.is_some() {
            facts.reach = Reach::ANY;
        } else if pattern.mutability.is_some() {
            facts.reach = facts.reach.when_assigned();
        }
        facts.constness = match (facts.constness, subject.value) {
            (Constness::Constant { .. }, _) if pattern.mutability.is_some() => {
                Constness::RunTime(Rc::new(Origin::Mutable(name)))
            }
            (Constness::RunTime(cause), Some(value)) => Constness::RunTime(Rc::new(Origin::Let(name, value, cause))),
            (Constness::RunTime(cause), None) => match *cause {
                Origin::Pattern(kind) => Constness::RunTime(Rc::new(Origin::Bound(name, kind))),
                _ => Constness::RunTime(cause),
            },
            (constant, _) => constant.and(&Constness::FOLDED),
        };
        let twin = self.scopes.find(name).filter(|number| subject.shared.contains(number));
        let number = twin.unwrap_or_else(|| self.scopes.declare(Local { name, facts, late: subject.late }));
        let inner = pattern.subpat.as_ref().map(|(_, inner)| self.pattern(inner, subject));
        Pattern::Bind(Binder {
            local: LocalId(number),
            name: spelling(name),
            mutable: pattern.mutability.is_some(),
            by_reference: pattern.by_ref.is_some(),
            inner: inner.map(Box::new),
        })
    }

    /// Only rustc knows whether the name is that of a constant or a variant. Then this `let` is a type error.
    pub(super) fn check_is_no_constant(&mut self, name: &Ident) {
        let span = ends(name).0;
        let root = self.root.at(span);
        let check = quote_spanned!(span=> { #[allow(warnings, unused_variables)] let #name = #root::__private::NameItInCapitals; });
        let check = self.among_items(check);
        self.out.holes.extend(check);
    }

    fn pattern_constant(&mut self, path: impl ToTokens) -> syntax::Expr {
        let span = ends(&path).0;
        let borrowed = self.among_items(quote_spanned!(span=> &#path));
        self.constant_hole(span, borrowed)
    }

    /// A literal or a constant, whose type is that of what it is compared with.
    fn pattern_value(&mut self, value: &Expr) -> syntax::Expr {
        let number = |digits: &str| syntax::Expr::Number { digits: digits.into(), ty: NumberType::Context };
        match bare(value) {
            Expr::Lit(syn::ExprLit { lit, .. }) => match lit {
                syn::Lit::Int(int) => number(int.base10_digits()),
                syn::Lit::Float(float) => number(float.base10_digits()),
                syn::Lit::Bool(_) | syn::Lit::Byte(_) => self.literal(value, lit).syntax,
                _ => {
                    self.out.errors.add(value, "device code has no text: match on a byte, as in `b'a'`");
                    syntax::Expr::Refused
                }
            },
            other => self.pattern_constant(other),
        }
    }

    pub(super) fn assignee(&mut self, expr: &'a Expr) -> Pattern {
        match bare(expr) {
            Expr::Infer(_) => Pattern::Any,
            Expr::Range(syn::ExprRange { start: None, end: None, .. }) => match expr {
                // As in a pattern, `(..)` is a whole tuple.
                Expr::Paren(_) => Pattern::Parts(vec![Pattern::Rest]),
                _ => Pattern::Rest,
            },
            Expr::Tuple(syn::ExprTuple { elems: parts, .. })
            | Expr::Array(syn::ExprArray { elems: parts, .. })
            | Expr::Call(syn::ExprCall { args: parts, .. }) => {
                Pattern::Parts(parts.iter().map(|part| self.assignee(part)).collect())
            }
            Expr::Struct(structure) => {
                let fields = structure.fields.iter().map(|field| FieldPattern {
                    name: member_name(&field.member),
                    pattern: self.assignee(&field.expr),
                });
                Pattern::Fields(fields.collect())
            }
            _ => {
                let place = self.target(expr);
                self.refuse_constant_memory(expr, &place);
                self.hoist_within(expr, &place);
                Pattern::Place(place.node.syntax.into())
            }
        }
    }
}
