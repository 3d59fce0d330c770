//! Tells the simulator where Rust reads through a reference by itself: in operators, and in the standard library.
//!
//! A `#[device]` function reports its own accesses, whatever its name. So a method's name matters only once rustc has
//! found the method to be a built-in, whose code in the standard library reports nothing.

use super::EditPlan;
use crate::instrument::edit::Edit;
use crate::instrument::watch::{Hook, Watch};
use crate::key::Key;
use crate::names::{ends, tied};
use crate::parse::unfold::bare;
use crate::translate::facts::Facts;
use crate::translate::place::Place;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Expr;
use syntax::methods::{Properties, Property};

/// The runtime's `Use` for what the built-in of this name reads of its receiver. A method of a number reads the number.
fn use_of_receiver(built_in: &str) -> &'static str {
    let method = Properties::of(built_in);
    match built_in {
        "into_iter" => "Taken",
        _ if method.has(Property::ReadsArray) => "Data",
        _ if method.has(Property::ReadsReferents) => "Contents",
        _ => "Value",
    }
}

impl EditPlan<'_> {
    /// A variant of the runtime's `Use`.
    pub fn use_named(&self, name: &str) -> TokenStream {
        let (private, name) = (self.root.private(), Ident::new(name, Span::call_site()));
        quote!(#private::Use::#name)
    }

    /// The hook that reports the use `how` of a place. With `in_memory` the place itself may be in memory that threads
    /// share; otherwise only what its references point to may be.
    pub fn hook(&self, span: Span, in_memory: bool, how: TokenStream) -> Hook {
        let (root, method) =
            (self.root.at(span), Ident::new(if in_memory { "in_memory" } else { "in_variable" }, span));
        Hook {
            before: quote_spanned!(span=> #root::__private::Seen),
            after: quote_spanned!(span=> .#method(#how)),
            span,
            fields: Vec::new(),
        }
    }

    /// Reports the use `how` of `place` just before `whole`, which contains the place. The place stays as it is written.
    fn note_before(&mut self, whole: &Expr, place: &Expr, in_memory: bool, how: TokenStream) {
        self.watch(place, Watch::Hook(self.hook(ends(place).0, in_memory, how)));
        self.watch(whole, Watch::AfterHook(Key::of(place)));
    }

    /// Tells the simulator that the place `expr` is read, if the place may be in memory that threads share.
    pub fn note_read(&mut self, expr: &Expr, place: &Place) {
        if !place.may_be_shared() {
            return;
        }
        // A field, or a member of a group, may be a `&mut`, an array or an iterator, which has to move.
        let watch = match expr {
            Expr::Field(_) | Expr::Index(_) if place.node.facts.reach.shares => {
                Watch::Use(self.hook(ends(expr).0, true, self.use_named("Copied")))
            }
            _ => Watch::Read,
        };
        self.watch(expr, watch);
    }

    /// Undoes `note_read` for a place that is not copied after all. Returns whether the place may be in shared memory.
    pub fn take_back_read(&mut self, expr: &Expr) -> bool {
        let is_read = |edit: &mut Edit| matches!(edit, Edit::Watch(Watch::Read | Watch::Use(_)));
        self.by_node.get_mut(&Key::of(bare(expr))).and_then(|edits| edits.pop_if(is_read)).is_some()
    }

    /// Notes the read through an arithmetic operand that may be a reference.
    pub fn note_operand(&mut self, expr: &Expr, facts: &Facts) {
        if facts.reach.lends {
            self.watch(expr, Watch::Through("operand"));
        }
    }

    /// Notes the read of an operand of a comparison or of a format, which Rust borrows and reads in full.
    pub fn note_looked_at(&mut self, expr: &Expr, facts: &Facts, is_equality: bool) {
        let may_be_device_code = is_equality && !facts.plain;
        if !facts.reach.shares && !may_be_device_code {
            return;
        }
        let in_memory = self.take_back_read(expr);
        if in_memory || facts.reach.lends {
            let how = self.use_named(if may_be_device_code { "Equality" } else { "Contents" });
            self.watch(expr, Watch::LookAt(self.hook(ends(expr).0, in_memory, how)));
        }
    }

    /// Notes the read of the right operand of `whole`, which is a `<`, `<=`, `>` or `>=`. Rust reborrows a `&mut`
    /// there, so the operand must stay as it is written.
    pub fn note_right_of_ordering(&mut self, whole: &Expr, right: &Expr, facts: &Facts) {
        if facts.reach.lends {
            let in_memory = self.take_back_read(right);
            self.note_before(whole, right, in_memory, self.use_named("Contents"));
        }
    }

    /// Keeps the right side of the destructuring `assignment` a place, since the parts that meet a `_` do not move.
    pub fn note_taken_apart(&mut self, assignment: &Expr, right: &Expr, reads_nothing: bool) {
        if self.take_back_read(right) && !reads_nothing {
            self.note_before(assignment, right, true, self.use_named("Copied"));
        }
    }

    /// Has `check` keep the receiver of a `clone`, and `probe` learn its type without references.
    pub fn note_original(&mut self, receiver: &Expr, check: &TokenStream, probe: &Ident) {
        let span = ends(receiver).0;
        let (root, probe) = (self.root.at(span), tied(probe, self.root, (span, span)));
        let (before, after) =
            (quote_spanned!(span=> #root::__private::Seen), quote_spanned!(span=> .original(#check, #probe)));
        self.watch(receiver, Watch::LookAt(Hook { before, after, span, fields: Vec::new() }));
        self.add(receiver, Edit::Parenthesize);
    }

    /// Notes the reads through an argument of a function of the standard library, which reports none itself.
    pub fn note_argument(&mut self, expr: &Expr, facts: &Facts, how: TokenStream) {
        if facts.reach.lends && !matches!(bare(expr), Expr::Closure(_)) {
            self.watch(expr, Watch::Use(self.hook(ends(expr).0, false, how)));
        }
    }

    /// Notes what a method reads of its receiver and its arguments. A method without a `callee` probe is a built-in.
    pub fn note_method<'n>(
        &mut self,
        expr: &Expr,
        call: &syn::ExprMethodCall,
        receiver: Option<&Place>,
        arguments: impl Iterator<Item = &'n Facts<'n>>,
        callee: Option<&Ident>,
    ) {
        let name = crate::names::spelling(&call.method);
        if let Some(place) = receiver.filter(|place| place.may_be_shared() || place.node.facts.reach.lends) {
            let how = self.use_named(use_of_receiver(&name));
            let how = callee.map_or(how.clone(), |callee| quote!(#callee.use_of_receiver(#how)));
            self.note_before(expr, &call.receiver, place.may_be_shared(), how);
        }
        for (argument, facts) in
            call.args.iter().zip(arguments).filter(|_| Properties::of(&name).has(Property::Compares))
        {
            let how = self.use_named("Contents");
            self.note_argument(argument, facts, callee.map_or(how.clone(), |it| quote!(#it.use_of_argument(#how))));
        }
    }
}
