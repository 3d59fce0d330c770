//! Checks a body and builds its syntax, which the runtime lowers.
//!
//! A macro sees no types, so the syntax has numbered *holes*. The code that fills them runs in the function itself, where
//! rustc's own inference has decided them through *probes*: zero-sized values that the edits tie to expressions.

mod bounds;
mod call;
mod callee;
mod coercion;
mod control;
mod conversion;
mod doubts;
mod expr;
mod facts;
mod lengths;
mod literal;
mod location;
mod macros;
mod memory;
mod method;
mod operator;
mod path;
mod pattern;
mod pattern_reads;
mod place;
mod reach;
mod reads;
mod scope;
mod sections;
mod shared_limit;
mod statement;

use crate::errors::Errors;
use crate::instrument::edit::{Edit, Edits, Key};
use crate::instrument::watch::Hook;
use crate::names::{Root, hidden};
use crate::parse::signature::{Passing, Role, Signature};
use facts::Facts;
use location::at;
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use scope::Scopes;
use std::collections::{BTreeSet, HashMap, HashSet};
use syn::Expr;
use syntax::{HoleId, Maths};

pub use statement::is_lint_or_doc;

#[derive(Default)]
pub struct Translation {
    pub text: syntax::Text,
    pub edits: Edits,
    /// Items and `let`s that go before the body.
    pub prologue: TokenStream,
    /// One statement for each hole, in order, and the checks that need rustc's types.
    pub holes: TokenStream,
    /// The rank of each dynamic array.
    pub dynamic_ranks: Vec<usize>,
    pub has_static_shared: bool,
    /// Whether a method may be called on a plain array that needs the runtime's form of it.
    pub needs_plain_array: bool,
    /// Whether threads may wait for each other in it.
    pub may_meet: bool,
    /// The `&mut` parameters whose referents are assigned or swapped, counted from the last.
    pub replaced_parameters: BTreeSet<usize>,
    /// For each parameter, what its pattern reads.
    pub parameter_hooks: Vec<Option<Hook>>,
    /// Mistakes that no edit reports in place.
    pub errors: Errors,
}

pub fn translate(signature: &Signature, body: &syn::Block, maths: Maths, root: &Root) -> Translation {
    let (first, hindsight) = Translator::new(signature, root, Hindsight::default()).function(body, maths);
    if hindsight.const_calls.is_empty() && hindsight.replaced.is_empty() {
        return first;
    }
    Translator::new(signature, root, hindsight).function(body, maths).0
}

/// What may show only further down in the body, and then takes a second translation.
#[derive(Default)]
struct Hindsight {
    /// The calls that are of a `const fn`, since a size needs them.
    const_calls: HashSet<Key>,
    /// The variables of a known length that are assigned or swapped, by the address of their declaration.
    replaced: HashSet<*const Ident>,
}

/// A translated expression.
struct Node<'a, Syntax = syntax::Expr> {
    syntax: Syntax,
    facts: Facts<'a>,
}

struct Translator<'a> {
    signature: &'a Signature,
    root: &'a Root,
    numeric_generics: Vec<Ident>,
    scopes: Scopes<'a>,
    hindsight: Hindsight,
    /// Literals that a cast gives their type, with that type.
    cast_literals: HashMap<Key, syntax::TypeName>,
    /// The hole for each number type that a cast names.
    named_types: HashMap<Ident, HoleId>,
    /// Expressions of which a slice is expected, and whether it is mutable.
    slices: HashMap<Key, bool>,
    /// The built-in methods that were called on numbers and slices so far.
    plain_methods: HashSet<String>,
    /// The names of which lowering is told what the user's bounds mean by them.
    noted_names: HashSet<String>,
    /// What is known of each part of each tuple so far.
    tuples: HashMap<Key, Vec<Facts<'a>>>,
    /// The names that `let`s give to the results of calls, for the arrays among them.
    part_names: HashMap<Key, String>,
    /// The callees and the parameters that already have a local trait, which names them in rustc's error.
    callee_traits: HashSet<String>,
    argument_traits: HashSet<String>,
    /// The variables that rustc could evaluate, by number.
    definitions: HashMap<usize, shared_limit::Arithmetic>,
    dynamic: Vec<syntax::DynamicArray>,
    /// The bytes of the static shared arrays so far, as far as rustc can evaluate them.
    shared_bytes: Vec<TokenStream>,
    lendings: Vec<lengths::Lending>,
    /// The variables whose lengths give sizes, by the address of their declaration.
    sizing_arrays: HashSet<*const Ident>,
    passed: sections::Passed,
    section_count: u64,
    hole_count: usize,
    hidden_count: usize,
    out: Translation,
}

impl<'a> Translator<'a> {
    fn new(signature: &'a Signature, root: &'a Root, hindsight: Hindsight) -> Self {
        Self {
            signature,
            root,
            numeric_generics: signature.numeric_generics(),
            scopes: Scopes::default(),
            hindsight,
            cast_literals: HashMap::new(),
            named_types: HashMap::new(),
            part_names: HashMap::new(),
            slices: HashMap::new(),
            plain_methods: HashSet::new(),
            noted_names: HashSet::new(),
            tuples: HashMap::new(),
            callee_traits: HashSet::new(),
            argument_traits: HashSet::new(),
            definitions: HashMap::new(),
            dynamic: Vec::new(),
            shared_bytes: Vec::new(),
            lendings: Vec::new(),
            sizing_arrays: HashSet::new(),
            passed: sections::Passed::default(),
            section_count: 0,
            hole_count: 0,
            hidden_count: 0,
            out: Translation::default(),
        }
    }

    fn function(mut self, body: &'a syn::Block, maths: Maths) -> (Translation, Hindsight) {
        let parameters = Vec::from_iter(self.signature.parameters.iter().map(|parameter| {
            let facts = Facts::of_parameter(parameter, self.signature, &self.numeric_generics);
            self.out.parameter_hooks.push(self.reads_of(&parameter.pattern, &facts, false, false));
            let passing = match parameter.passing {
                Passing::Value | Passing::Receiver { reference: false, .. } => syntax::Passing::Value,
                Passing::Slice { mutable } => syntax::Passing::Slice { mutable },
                Passing::Receiver { reference: true, mutable } => syntax::Passing::Borrowed { mutable },
                Passing::Specialize => syntax::Passing::Specialize,
                Passing::Constant => syntax::Passing::Constant,
            };
            let pattern = self.binding_pattern(&parameter.pattern, &facts);
            let may_be_coerced = parameter.passing == Passing::Value && self.signature.role != Role::Kernel;
            let pattern = if may_be_coerced { self.with_declared_type(pattern, &parameter.ty) } else { pattern };
            syntax::Parameter { pattern, passing }
        }));
        let result = self.signature.result.as_ref().and_then(|ty| self.declared_type(ty));
        self.expect_type(self.signature.result.as_ref(), coercion::tail(body));
        let body = self.block(body).syntax;
        let (name, at) = (crate::names::spelling(&self.signature.name), at(self.signature.name.span()));
        let dynamic = std::mem::take(&mut self.dynamic);
        self.out.text = syntax::Function { name, at, maths, dynamic, parameters, result, body }.to_text();
        self.check_lendings();
        self.out.may_meet = self.may_have_met_since(sections::Passed::default());
        (self.out, self.hindsight)
    }

    fn edit(&mut self, expr: &Expr, edit: Edit) {
        self.out.edits.entry(Key::of(expr)).or_default().push(edit);
    }

    /// Refuses `expr`, with the error on `culprit`.
    fn refuse_at(&mut self, expr: &Expr, culprit: impl ToTokens, message: impl std::fmt::Display) -> Node<'a> {
        self.refuse_with(expr, syn::Error::new_spanned(culprit, message))
    }

    fn refuse_with(&mut self, expr: &Expr, error: syn::Error) -> Node<'a> {
        self.edit(expr, Edit::Refuse(error));
        Node { syntax: syntax::Expr::Refused, facts: Facts::refused() }
    }

    fn refuse(&mut self, expr: &Expr, message: impl std::fmt::Display) -> Node<'a> {
        self.refuse_at(expr, expr, message)
    }

    fn hidden(&mut self, name: &str) -> Ident {
        self.hidden_count += 1;
        hidden(name, self.hidden_count)
    }

    fn probe(&mut self) -> Ident {
        let (probe, private) = (self.hidden("probe"), self.root.private());
        self.out.prologue.extend(quote::quote!(let #probe = #private::Probe::NEW;));
        probe
    }

    /// Adds a hole that `call`, a method call on the runtime's `Holes`, fills. Its errors show at `span`.
    fn hole(&mut self, span: Span, call: TokenStream) -> HoleId {
        let mut holes = hidden("holes", 0);
        holes.set_span(holes.span().located_at(span));
        self.out.holes.extend(quote::quote_spanned!(span=> #holes.#call;));
        self.hole_count += 1;
        HoleId(self.hole_count - 1)
    }

    /// Adds a hole for the type of `expr`, which `edit` ties to a probe.
    fn type_hole(&mut self, expr: &Expr, edit: fn(Ident) -> Edit) -> HoleId {
        let probe = self.probe_with(expr, edit);
        self.hole(Span::call_site(), quote::quote!(ty(#probe)))
    }
}
