//! Patterns, and the left side of a destructuring assignment.

use super::Translator;
use super::constness::{Constness, Evaluator, Origin};
use super::expr::member_name;
use super::facts::Facts;
use super::reach::Reach;
use super::sizes::Definition;
use crate::resolve::paths::{last_name, last_two};

use crate::names::spelling;
use crate::parse::signature::Parameter;
use crate::parse::unfold::bare;

use std::rc::Rc;
use syn::{Expr, Pat};
use syntax::{Binder, FieldPattern, LocalId, NumberType, Pattern};

/// What a pattern takes apart.
#[derive(Clone)]
struct Subject<'a> {
    facts: Facts<'a>,
    /// The value of a `let`, for saying where a name comes from.
    value: Option<&'a Expr>,
    /// The value that a `match` or an `if let` tests.
    tested: Option<&'a Expr>,
    /// Whether the pattern gets only a part of `value`.
    is_part: bool,
    /// The type that the user wrote for what the pattern gets.
    ty: Option<&'a syn::Type>,
    /// The pattern may fail, so a name in it could be a constant that is not spelt like one.
    refutable: bool,
}

impl<'a> Subject<'a> {
    fn new(facts: &Facts<'a>) -> Self {
        Self { facts: facts.clone(), value: None, tested: None, is_part: false, ty: None, refutable: false }
    }
}

impl<'a> Translator<'a> {
    pub(super) fn binding_pattern(&mut self, pattern: &'a Pat, facts: &Facts<'a>) -> Pattern {
        self.pattern(pattern, &Subject::new(facts))
    }

    pub(super) fn parameter_pattern(&mut self, parameter: &'a Parameter, facts: &Facts<'a>) -> Pattern {
        self.pattern(&parameter.pattern, &Subject { ty: Some(&parameter.ty), ..Subject::new(facts) })
    }

    pub(super) fn let_pattern(&mut self, pattern: &'a Pat, facts: &Facts<'a>, init: &'a syn::LocalInit) -> Pattern {
        self.pattern(
            pattern,
            &Subject { value: Some(&init.expr), refutable: init.diverge.is_some(), ..Subject::new(facts) },
        )
    }

    pub(super) fn testing_pattern(&mut self, pattern: &'a Pat, value: &'a Expr, tested: &Facts<'a>) -> Pattern {
        let facts = Facts::run_time(Origin::Pattern("bound by a pattern"), tested.plain).reaching(tested.reach);
        self.pattern(pattern, &Subject { tested: Some(value), refutable: true, ..Subject::new(&facts) })
    }

    fn pattern(&mut self, pattern: &'a Pat, subject: &Subject<'a>) -> Pattern {
        let part = Subject { facts: Facts::joined([&subject.facts]), is_part: true, ty: None, ..subject.clone() };
        match pattern {
            Pat::Wild(_) => Pattern::Any,
            Pat::Rest(_) => Pattern::Rest,
            Pat::Paren(inner) => self.pattern(&inner.pat, subject),
            Pat::Type(typed) => {
                let facts = subject.facts.clone().with_type(&typed.ty, &self.signature.numeric_generics);
                let inner = self.pattern(&typed.pat, &Subject { facts, ty: Some(&typed.ty), ..subject.clone() });
                self.with_declared_type(inner, &typed.ty)
            }
            Pat::Ident(name) if name.ident == "None" => Pattern::None,
            Pat::Ident(name) => match self.names.declared_by(name) {
                Some(id) => self.variable(name, id, subject),
                None => Pattern::Equal(self.holes.pattern_constant(name).into()),
            },
            Pat::Reference(inner) => Pattern::Deref(self.pattern(&inner.pat, &part).into()),
            Pat::Or(choices) => Pattern::Or(self.patterns(&choices.cases, subject)),
            Pat::Tuple(tuple) => Pattern::Parts(self.tuple_patterns(tuple, part)),
            Pat::Slice(array) => Pattern::Parts(self.patterns(&array.elems, &part)),
            Pat::TupleStruct(some) if some.path.segments.last().is_some_and(|last| last.ident == "Some") => {
                Pattern::Some(self.patterns(&some.elems, &part))
            }
            Pat::TupleStruct(structure) => Pattern::Named {
                name: last_name(&structure.path),
                inner: Pattern::Parts(self.patterns(&structure.elems, &part)).into(),
            },
            Pat::Struct(structure) => {
                let fields = structure.fields.iter().map(|field| FieldPattern {
                    name: member_name(&field.member),
                    pattern: self.pattern(&field.pat, &part),
                });
                Pattern::Named { inner: Pattern::Fields(fields.collect()).into(), name: last_name(&structure.path) }
            }
            Pat::Path(path) if matches!(last_two(path), (Some(owner), Some(name)) if owner == "Option" && name == "None") => {
                Pattern::None
            }
            Pat::Path(path) => Pattern::Equal(self.holes.pattern_constant(path).into()),
            Pat::Lit(literal) => Pattern::Equal(self.pattern_value(&Expr::Lit(literal.clone())).into()),
            Pat::Range(range) => {
                let [start, end] =
                    [&range.start, &range.end].map(|end| end.as_ref().map(|end| self.pattern_value(end).into()));
                Pattern::Range { start, end, inclusive: matches!(range.limits, syn::RangeLimits::Closed(_)) }
            }
            // `check` has refused all other patterns.
            _ => Pattern::Any,
        }
    }

    fn patterns(&mut self, patterns: impl IntoIterator<Item = &'a Pat>, subject: &Subject<'a>) -> Vec<Pattern> {
        patterns.into_iter().map(|pattern| self.pattern(pattern, subject)).collect()
    }

    /// In `let (a, b) = (N, x)`, `a` is constant though `b` is not.
    fn tuple_patterns(&mut self, tuple: &'a syn::PatTuple, subject: Subject<'a>) -> Vec<Pattern> {
        let parts = subject
            .value
            .and_then(|value| Some((bare(value), self.hints.tuples.remove(&crate::key::Key::of(bare(value)))?)));
        match parts {
            Some((Expr::Tuple(values), facts)) if facts.len() == tuple.elems.len() => {
                let parts = tuple.elems.iter().zip(&values.elems).zip(facts);
                Vec::from_iter(parts.map(|((part, value), facts)| {
                    self.pattern(part, &Subject { facts, value: Some(value), is_part: false, ..subject.clone() })
                }))
            }
            _ => self.patterns(&tuple.elems, &subject),
        }
    }

    fn variable(&mut self, pattern: &'a syn::PatIdent, id: LocalId, subject: &Subject<'a>) -> Pattern {
        let name = &pattern.ident;

        if subject.refutable {
            self.holes.check_is_no_constant(name);
        }
        let mut facts = subject.facts.clone();
        facts.in_constant_memory &= subject.value.is_none();
        facts.length = facts.length.in_variable(id, name, self.sizes.hindsight.replaced.contains(&id));
        if pattern.by_ref.is_some() {
            facts.reach = Reach::ANY;
        } else if pattern.mutability.is_some() {
            facts.reach = facts.reach.when_assigned();
        }
        // A `const` block sees only the items around itself, so it can repeat no `let` among other items.
        let is_whole = !subject.is_part && pattern.by_ref.is_none() && !self.holes.has_inner_items();
        facts.constness = match (facts.constness, subject.value) {
            (Constness::Constant(_), _) if pattern.mutability.is_some() => {
                Constness::RunTime(Rc::new(Origin::Mutable(name)))
            }
            (Constness::RunTime(cause), Some(value)) => Constness::RunTime(Rc::new(Origin::Let(name, value, cause))),
            (Constness::RunTime(cause), None) => match *cause {
                Origin::Pattern(kind) => Constness::RunTime(Rc::new(Origin::Bound(name, kind))),
                Origin::Parameter(..) if pattern.mutability.is_some() => {
                    Constness::RunTime(Rc::new(Origin::Mutable(name)))
                }
                _ => Constness::RunTime(cause),
            },
            (constant, Some(value)) if is_whole && !matches!(bare(value), Expr::Reference(_)) => {
                constant.needing(Evaluator::ConstBlock)
            }
            (constant, _) => constant.needing(Evaluator::Lowering),
        };
        self.sizes
            .variables
            .insert(id, Definition { name: pattern, value: subject.value.or(subject.tested), ty: subject.ty });
        self.variables.declare(id, facts);
        let inner = pattern.subpat.as_ref().map(|(_, inner)| self.pattern(inner, subject));
        Pattern::Bind(Binder {
            local: id,
            name: spelling(name),
            mutable: pattern.mutability.is_some(),
            by_reference: pattern.by_ref.is_some(),
            inner: inner.map(Box::new),
        })
    }

    /// A literal or a constant, whose type is that of what it is compared with.
    fn pattern_value(&mut self, value: &Expr) -> syntax::Expr {
        let number = |digits: &str| syntax::Expr::Number { digits: digits.into(), ty: NumberType::Context };
        match bare(value) {
            Expr::Lit(syn::ExprLit { lit, .. }) => match lit {
                syn::Lit::Int(int) => number(int.base10_digits()),
                syn::Lit::Float(float) => number(float.base10_digits()),
                _ => super::literal::typed(lit).syntax,
            },
            other => self.holes.pattern_constant(other),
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
