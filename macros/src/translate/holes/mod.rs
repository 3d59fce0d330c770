//! The code that asks rustc what a macro cannot know.
//!
//! The syntax has numbered *holes*. The code that fills them runs in the function itself, where rustc's own inference
//! has decided them through *probes*: zero-sized values that the edits tie to expressions.

mod bounds;
mod callee;
mod inherent;
mod standard;

use crate::names::{Root, ends, hidden, unplaced};
use crate::parse::signature::Signature;
use crate::resolve::paths::owner_tokens;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::{HashMap, HashSet};
use syn::{Item, Stmt};
use syntax::HoleId;

const PROBES_IN_A_LET: usize = 4;

pub struct Holes<'a> {
    signature: &'a Signature,
    pub root: &'a Root,
    /// Items and `let`s that go before the body.
    pub prologue: TokenStream,
    /// The `let`s of the constants, which join the prologue after the probes that they may use.
    pub constants: TokenStream,
    /// One statement for each hole, in order, and the checks that need rustc's types.
    pub statements: TokenStream,
    count: usize,
    hidden_count: usize,
    probes: Vec<Ident>,
    field_check_count: usize,
    /// The `const` and `use` items of each block around this point. The body's own move to the top, where holes see
    /// them.
    items: Vec<Vec<&'a Item>>,
    /// The hole for each number type that a cast names.
    named_types: HashMap<Ident, HoleId>,
    /// The built-in methods that were called on numbers and slices so far.
    pub plain_methods: HashSet<String>,
    /// The names that have been checked or told to lowering already, each with what it was asked of.
    noted_names: HashSet<String>,
    /// The callees and the parameters that already have a local trait, which names them in rustc's error.
    callee_traits: HashSet<String>,
    argument_traits: HashSet<String>,
}

impl<'a> Holes<'a> {
    pub fn new(signature: &'a Signature, root: &'a Root) -> Self {
        Self {
            signature,
            root,
            prologue: TokenStream::new(),
            constants: TokenStream::new(),
            statements: TokenStream::new(),
            count: 0,
            hidden_count: 0,
            probes: Vec::new(),
            field_check_count: 0,
            items: Vec::new(),
            named_types: HashMap::new(),
            plain_methods: HashSet::new(),
            noted_names: HashSet::new(),
            callee_traits: HashSet::new(),
            argument_traits: HashSet::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn enter_block(&mut self, block: &'a syn::Block) {
        let is_inner = !self.items.is_empty();
        let repeated = block.stmts.iter().filter_map(|statement| match statement {
            Stmt::Item(item @ (Item::Const(_) | Item::Use(_))) if is_inner => Some(item),
            _ => None,
        });
        self.items.push(repeated.collect());
    }

    pub fn leave_block(&mut self) {
        self.items.pop();
    }

    /// Whether an inner block around this point has items, which the top of the function does not see.
    pub fn has_inner_items(&self) -> bool {
        self.items.iter().any(|items| !items.is_empty())
    }

    pub fn hidden(&mut self, name: &str) -> Ident {
        self.hidden_count += 1;
        hidden(name, self.hidden_count)
    }

    pub fn probe(&mut self) -> Ident {
        let probe = self.hidden("probe");
        self.probes.push(probe.clone());
        probe
    }

    /// A reference to the value by which the simulator checks that one `==` or `clone` works field by field.
    pub fn field_by_field(&mut self) -> TokenStream {
        let (checks, position) = (hidden("checks", 0), self.field_check_count);
        self.field_check_count += 1;
        quote!(&#checks[#position])
    }

    /// Declares the probes and the `FieldByField` checks in few `let`s, since each `let` nests a scope, for which LLVM
    /// takes stack.
    pub fn declare_variables(&mut self) {
        let (private, checks, count) = (self.root.private(), hidden("checks", 0), self.field_check_count);
        for probes in self.probes.chunks(PROBES_IN_A_LET) {
            let values = probes.iter().map(|_| quote!(#private::Probe::NEW));
            self.prologue.extend(quote!(let (#(#probes,)*) = (#(#values,)*);));
        }
        if count > 0 {
            self.prologue.extend(quote!(let #checks = &#private::FieldByField::empty::<#count>();));
        }
        self.prologue.extend(std::mem::take(&mut self.constants));
    }

    /// Adds a hole that `call`, a method call on the runtime's `Holes`, fills. Its errors show at `span`.
    pub fn add(&mut self, span: Span, call: TokenStream) -> HoleId {
        let mut holes = hidden("holes", 0);
        holes.set_span(holes.span().located_at(span));
        self.statements.extend(quote::quote_spanned!(span=> #holes.#call;));
        self.count += 1;
        HoleId(self.count - 1)
    }

    /// Adds a hole that `filler` fills, when it is called with the runtime's `Holes`.
    pub fn add_by(&mut self, span: Span, filler: TokenStream) -> HoleId {
        let holes = hidden("holes", 0);
        self.statements.extend(quote_spanned!(span=> #filler(&mut #holes);));
        self.count += 1;
        HoleId(self.count - 1)
    }

    /// Adds a statement that fills no hole, unless the function has an equal one.
    fn add_once(&mut self, statement: TokenStream) {
        if self.noted_names.insert(statement.to_string()) {
            self.statements.extend(statement);
        }
    }

    /// `value` where a hole can evaluate it: among the items that it sees.
    pub fn among_items(&self, value: impl quote::ToTokens) -> proc_macro2::TokenStream {
        let span = ends(&value).0;
        let blocks = self.items.iter().rev().filter(|items| !items.is_empty());
        blocks.fold(
            value.into_token_stream(),
            |inner, items| quote::quote_spanned!(span=> { #(#[allow(warnings)] #items)* #inner }),
        )
    }

    /// Adds a hole for the value of the constant to which `borrowed` refers.
    pub fn constant(&mut self, span: Span, borrowed: TokenStream) -> syntax::Expr {
        syntax::Expr::Constant(self.add(span, quote_spanned!(span=> constant((#borrowed).__contents()))))
    }

    /// The hole for a type that is named like a number, since even `f32` can be an alias. One hole serves the whole
    /// function.
    pub fn named_type(&mut self, name: &Ident) -> HoleId {
        if let Some(&hole) = self.named_types.get(name) {
            return hole;
        }
        let ty = unplaced(name);
        let hole = self.add(Span::call_site(), quote!(of::<#ty>()));
        self.named_types.insert(name.clone(), hole);
        hole
    }

    /// The hole for the type in `Type::name`.
    pub fn owner(&mut self, path: &syn::ExprPath) -> syntax::HoleId {
        let owner = unplaced(owner_tokens(path));
        self.add(Span::call_site(), quote!(of::<#owner>()))
    }

    /// Makes rustc refuse `name` if it is a constant or a variant, by a `let` that is then a type error.
    pub fn check_is_no_constant(&mut self, name: &Ident) {
        let span = ends(name).0;
        let root = self.root.at(span);
        let check = quote_spanned!(span=> { #[allow(warnings, unused_variables)] let #name = #root::__private::NameItInCapitals; });
        let check = self.among_items(check);
        self.statements.extend(check);
    }

    pub fn pattern_constant(&mut self, path: impl ToTokens) -> syntax::Expr {
        let span = ends(&path).0;
        let borrowed = self.among_items(quote_spanned!(span=> &#path));
        syntax::Expr::Constant(self.add(span, quote_spanned!(span=> constant((#borrowed).__in_pattern()))))
    }
}
