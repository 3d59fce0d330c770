//! Walks a checked body once, and gives its syntax for the runtime to lower, and the edits that its Rust copy needs.
//!
//! One walk gives both, since the *facts* of a value decide whether it needs a hole in the syntax and a probe in the
//! body. `Translator` does that walk, with a file for each kind of expression. Its helpers, such as `Holes`, `EditPlan`
//! and `Sizes`, keep their own state and never call back into the walk.

mod call;
mod coercion;
mod constants;
mod constness;
mod control;
mod conversion;
mod edits;
mod expr;
mod facts;
mod function;
mod hints;
mod holes;
mod literal;
mod location;
mod macros;
mod memory;
mod method;
mod operator;
mod path;
mod pattern;
mod place;
mod reach;
mod refusals;
mod rivals;
mod sizes;
mod standard;
mod statement;

use crate::check::Refusals;
use crate::instrument::edit::{Edit, Edits};
use crate::instrument::watch::Hook;
use crate::names::Root;
use crate::parse::options::Options;
use crate::parse::signature::{Passing, Role, Signature};
use crate::resolve::Resolution;
use edits::EditPlan;
use edits::sections::{Passed, Sections};
use facts::{Facts, Variables};
use hints::Hints;
use holes::Holes;
use location::at;
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use rivals::Rivals;
use sizes::{Hindsight, Sizes};
use std::collections::BTreeSet;
use syn::Expr;
use syntax::{HoleId, Maths};

pub struct Translation {
    pub text: syntax::Text,
    pub edits: Edits,
    /// Items and `let`s that go before the body.
    pub prologue: TokenStream,
    /// One statement for each hole, in order, and the checks that need rustc's types.
    pub holes: TokenStream,
    pub summary: Summary,
}

/// What `expand` needs to know about a body to write the function or the launcher around it.
#[derive(Default)]
pub struct Summary {
    /// The rank of each dynamic array.
    pub given_ranks: Vec<usize>,
    pub declares_shared: bool,
    /// Whether a method may be called on a plain array that needs the runtime's form of that method.
    pub needs_plain_array: bool,
    /// Whether a function is named as an argument.
    pub passes_function: bool,
    /// Whether a hole asks for an `impl` of `PartialOrd`, `Index`, `Default` or `From`.
    pub uses_standard_traits: bool,
    /// Whether threads may wait for each other in the body.
    pub may_meet: bool,
    /// The `&mut` parameters whose referents are assigned or swapped, counted from the last.
    pub replaced_parameters: BTreeSet<usize>,
    /// For each parameter, what its pattern reads.
    pub parameter_hooks: Vec<Option<Hook>>,
}

pub fn translate(
    signature: &Signature,
    body: &syn::Block,
    names: &Resolution,
    refusals: &Refusals,
    options: &Options,
) -> Translation {
    let root = &options.root;
    let walk = |hindsight| {
        let translator = Translator {
            signature,
            root,
            names,
            refusals,
            variables: Variables::default(),
            hints: Hints::default(),
            holes: Holes::new(signature, root),
            edits: EditPlan::new(root),
            rivals: Rivals::default(),
            sections: Sections::default(),
            sizes: Sizes::new(signature, root, names, hindsight),
            dynamic: Vec::new(),
            has_fixed_block: options.block.is_some() && signature.role == Role::Kernel,
            summary: Summary::default(),
        };
        translator.function(body, options.maths)
    };
    let mut known = Hindsight::default();
    loop {
        let count = known.count();
        let (translation, hindsight) = walk(known);
        if hindsight.count() == count {
            return translation;
        }
        known = hindsight;
    }
}

/// A translated expression.
struct Node<'a, Syntax = syntax::Expr> {
    syntax: Syntax,
    facts: Facts<'a>,
}

impl Node<'_> {
    fn refused() -> Self {
        Self { syntax: syntax::Expr::Refused, facts: Facts::refused() }
    }
}

struct Translator<'a> {
    signature: &'a Signature,
    root: &'a Root,
    names: &'a Resolution<'a>,
    refusals: &'a Refusals,
    variables: Variables<'a>,
    hints: Hints<'a>,
    holes: Holes<'a>,
    edits: EditPlan<'a>,
    rivals: Rivals,
    sections: Sections,
    sizes: Sizes<'a>,
    dynamic: Vec<syntax::DynamicArray>,
    has_fixed_block: bool,
    summary: Summary,
}

impl<'a> Translator<'a> {
    fn function(mut self, body: &'a syn::Block, maths: Maths) -> (Translation, Hindsight) {
        let parameters = Vec::from_iter(self.signature.parameters.iter().map(|parameter| {
            let facts = Facts::of_parameter(parameter, self.signature);
            self.summary.parameter_hooks.push(self.edits.reads_of(&parameter.pattern, &facts, false, false));
            let passing = match parameter.passing {
                _ if parameter.closure.is_some() => self.closure_passing(parameter),
                Passing::Value | Passing::Receiver { reference: false, .. } => syntax::Passing::Value,
                Passing::Slice { mutable } => syntax::Passing::Slice { mutable },
                Passing::Receiver { reference: true, mutable } => syntax::Passing::Borrowed { mutable },
                Passing::Composite => syntax::Passing::Composite(self.composite_type(parameter)),
                Passing::Specialize => syntax::Passing::Specialize,
                Passing::Constant => syntax::Passing::Constant,
            };
            let pattern = self.parameter_pattern(parameter, &facts);
            let may_be_coerced = matches!(passing, syntax::Passing::Value)
                && parameter.passing == Passing::Value
                && self.signature.role != Role::Kernel;
            let pattern = if may_be_coerced { self.with_declared_type(pattern, &parameter.ty) } else { pattern };
            syntax::Parameter { pattern, passing }
        }));
        let result = self.signature.result.as_ref().and_then(|ty| self.declared_type(ty));
        self.hints.expect_type(self.signature.result.as_ref(), coercion::tail(body));
        let body = self.block(body).syntax;
        let (name, at) = (crate::names::spelling(&self.signature.name), at(self.signature.name.span()));
        let dynamic = std::mem::take(&mut self.dynamic);
        let text = syntax::Function { name, at, maths, dynamic, parameters, result, body }.to_text();
        self.sizes.check_lendings(&mut self.holes);
        self.holes.declare_variables();
        self.holes.prologue.extend(self.rivals.items(self.root, self.summary.needs_plain_array));
        let summary = Summary {
            may_meet: self.sections.may_have_met_since(Passed::default()),
            replaced_parameters: self.sizes.replaced_parameters,
            ..self.summary
        };
        let Holes { prologue, statements: holes, .. } = self.holes;
        (Translation { text, edits: self.edits.by_node, prologue, holes, summary }, self.sizes.hindsight)
    }

    /// Refuses `expr`, with the error on `culprit`.
    fn refuse_at(&mut self, expr: &Expr, culprit: impl ToTokens, message: impl std::fmt::Display) -> Node<'a> {
        self.refuse_with(expr, syn::Error::new_spanned(culprit, message))
    }

    fn refuse_with(&mut self, expr: &Expr, error: syn::Error) -> Node<'a> {
        self.edits.add(expr, Edit::Refuse(error));
        Node::refused()
    }

    fn refuse(&mut self, expr: &Expr, message: impl std::fmt::Display) -> Node<'a> {
        self.refuse_at(expr, expr, message)
    }

    /// Adds a hole for the type of `expr`, which `edit` ties to a probe.
    fn type_hole(&mut self, expr: &Expr, edit: fn(Ident) -> Edit) -> HoleId {
        let probe = self.probe_with(expr, edit);
        self.holes.add(Span::call_site(), quote::quote!(ty(#probe)))
    }
}
