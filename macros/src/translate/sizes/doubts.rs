//! The part of the size rule that needs types. A *doubt* is a reason why a value that looks constant may not be, which
//! only rustc can settle.
//!
//! A name in capitals may be a `#[constant] static`, and an operator or a method on constants may be `#[device]` code.

use crate::names::{ends, spanning};
use crate::translate::constness::{Constant, Constness};
use crate::translate::facts::Facts;
use crate::translate::holes::Holes;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::rc::Rc;
use syn::Expr;

pub struct Doubt {
    /// The runtime's function that refuses a size for this reason.
    check: &'static str,
    at: (Span, Span),
    /// An expression whose type tells whether the value is constant: `Probe<Folded>` or `Probe<KnownAtRunTime>`.
    verdict: TokenStream,
    /// A form of `verdict` for use in a `const` item, which cannot name the function's probes.
    in_const_item: Option<TokenStream>,
}

/// An operand, with the probe of its type.
pub struct Operand<'n, 'a> {
    pub expr: &'a Expr,
    pub facts: &'n Facts<'a>,
    pub probe: &'n Ident,
}

impl<'a> Holes<'a> {
    /// Whether the constant to which `borrowed` refers is in constant memory.
    pub fn doubt_of_constant(&self, path: &Expr, borrowed: &TokenStream) -> Rc<Doubt> {
        let in_const_item = self.among_items(quote!((&#path).__folding()));
        Rc::new(Doubt {
            check: "size_from_constant",
            at: ends(path),
            verdict: quote!((#borrowed).__folding()),
            in_const_item: Some(in_const_item),
        })
    }

    /// Whether `constant` is a slice, which a slice of another length may replace.
    pub fn doubt_of_length(&self, constant: &Expr, borrowed: &TokenStream) -> Rc<Doubt> {
        let private = self.root.private();
        let verdict = quote!(#private::Seen(#borrowed).length_folding());
        Rc::new(Doubt { check: "size_from_length", at: ends(constant), verdict, in_const_item: None })
    }

    /// Whether a method with a built-in's name is the user's.
    pub fn doubt_of_method(&self, name: &Ident, callee: &Ident) -> Rc<Doubt> {
        let verdict = quote!(#callee.callee_folding());
        Rc::new(Doubt { check: "size_from_device_code", at: ends(name), verdict, in_const_item: None })
    }

    /// Whether a call that is spelt `block::dim()` is the user's.
    pub fn doubt_of_block_dim(&self, name: &Ident, callee: &Ident) -> Rc<Doubt> {
        let verdict = quote!(#callee.__block_folding());
        Rc::new(Doubt { check: "size_from_device_code", at: ends(name), verdict, in_const_item: None })
    }

    /// Adds to the `facts` of an operator's result the doubt whether the operator is the user's.
    pub fn doubt_operator(&self, facts: &mut Facts, op: impl ToTokens, is_equality: bool, operands: [Operand; 2]) {
        if let Constness::RunTime(_) = facts.constness {
            return;
        }
        let private = self.root.private();
        let method = if is_equality { quote!(__equality_folding) } else { quote!(__operator_folding) };
        let (probes, values) = (operands.each_ref().map(|it| it.probe), operands.each_ref().map(|it| it.expr));
        let is_for_rustc = operands.iter().all(|operand| operand.facts.constness.is_rust_constant());
        let in_const_item = || quote!(#private::Pair(#(#private::Probe::of(&(#values))),*).#method());
        facts.constness = facts.constness.clone().doubted(Rc::new(Doubt {
            check: "size_from_device_code",
            at: ends(op),
            verdict: quote!(#private::Pair(#(#probes),*).#method()),
            in_const_item: is_for_rustc.then(|| self.among_items(in_const_item())),
        }));
    }

    fn check_of(&self, doubt: &Doubt, verdict: &TokenStream) -> TokenStream {
        let (root, check) = (self.root.at(doubt.at.0), Ident::new(doubt.check, doubt.at.0));
        let verdict = spanning(verdict, doubt.at);
        quote_spanned!(doubt.at.0=> #root::__private::#check(#verdict);)
    }

    /// Makes rustc refuse a size if one of its doubts is true. With `has_const_item`, skips the doubts that
    /// `checks_in_const_item` covers.
    pub fn check_size(&mut self, size: &Constness, has_const_item: bool) {
        let left = size.doubts().iter().filter(|doubt| !has_const_item || doubt.in_const_item.is_none());
        let checks: Vec<_> = left.map(|doubt| self.check_of(doubt, &doubt.verdict)).collect();
        self.statements.extend(checks);
    }

    /// Makes rustc refuse a `#[constant] static` in a `part` of a size that need only be known at launch.
    pub fn check_launch_size(&mut self, part: &Constant) {
        for doubt in part.doubts.iter().filter(|doubt| doubt.check == "size_from_constant") {
            let (at, verdict) = (doubt.at, doubt.verdict.clone());
            let doubt = Doubt { check: "launch_size_from_constant", at, verdict, in_const_item: None };
            self.statements.extend(self.check_of(&doubt, &doubt.verdict));
        }
    }

    /// The checks of `check_size`, for the `const` item that evaluates the size. If one fails, rustc does not evaluate
    /// the item, which would give a second error.
    pub fn checks_in_const_item(&self, size: &Constness) -> TokenStream {
        size.doubts().iter().filter_map(|doubt| Some(self.check_of(doubt, doubt.in_const_item.as_ref()?))).collect()
    }

    /// Makes rustc refuse an argument for a `#[specialize]` parameter if one of the argument's doubts is true.
    pub fn check_constant_argument(&mut self, callee: &Ident, from_end: usize, argument: &Expr, facts: &Facts) {
        let at = ends(argument);
        let root = self.root.at(at.0);
        for Doubt { verdict, .. } in facts.constness.doubts().iter().map(Rc::as_ref) {
            let callee = spanning(quote!(#verdict.unless_folded(#callee)), at);
            self.statements
                .extend(quote_spanned!(at.0=> #root::__private::run_time_argument::<#from_end, _>(#callee);));
        }
    }
}
