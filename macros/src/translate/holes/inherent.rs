//! Has rustc check that a plain method with a counterpart is its receiver's own. The runtime's `expansion/inherent.rs`
//! tells how.

use super::Holes;
use crate::names::{spanning, spelling};
use proc_macro2::{Ident, Span};
use quote::{format_ident, quote, quote_spanned};
use syntax::HoleId;
use syntax::counterparts::borrows_receiver;

/// The holes of a method that may have a counterpart.
pub struct MethodHoles {
    pub callee: HoleId,
    pub counterparts: HoleId,
}

impl Holes<'_> {
    /// As [`Self::callee`], for a method that may have a counterpart. `receiver` learns the receiver's type.
    pub fn method_or_counterpart(
        &mut self,
        probe: &Ident,
        receiver: &Ident,
        name: &Ident,
        arity: usize,
    ) -> MethodHoles {
        let (span, text, private) = (name.span(), spelling(name), self.root.private());
        let (checks, checked, stand_in) = (self.hidden("checks"), self.hidden("checked"), self.hidden("stand_in"));
        let (rivals, borrows) = (self.declare_rivals(&text, arity), borrows_receiver(&text));
        let (method, arguments) = (Ident::new_raw(&text, span), vec![quote!(#private::unknown()); arity]);
        // Only the name has the user's span, or rustc would offer to rewrite the real call as this one.
        let result = spanning(quote!(#stand_in.#method(#(#arguments),*)), (span, span));
        let root = self.root.at(span);
        let repeat = |rival, receiver, check| {
            let check = quote_spanned!(span=> #root::__private::#check(#result));
            quote!({
                #[allow(unused_imports)]
                use #rivals::#rival as _;
                let #stand_in = #checks.#receiver();
                #check;
            })
        };
        let early =
            repeat(quote!(TheBuiltInThatAGpuWouldRun), quote!(early_receiver), quote_spanned!(span=> method_result));
        let own = repeat(
            quote!(TheInherentMethodLacksABound),
            quote!(own_receiver),
            quote_spanned!(span=> inherent::inherent_result),
        );
        // As in `Unreachable`, the condition hides the calls from the borrow checker.
        let repeated_calls = self.among_items(quote!(if false && (loop {}) { #early #own }));
        self.statements.extend(quote! {
            let #checks = {
                #[allow(unused_imports)]
                use #private::inherent::HasNoCounterpart as _;
                #private::inherent::method_use::<#borrows, _, _, _>(#rivals::Named, #receiver, #probe).__checks()
            };
            let #checked = #checks.callee;
            let () = #repeated_calls;
        });
        MethodHoles {
            callee: self.callee(&checked, name, true),
            counterparts: self.add(Span::call_site(), quote!(counterparts(#checks.is_inherent))),
        }
    }

    /// Declares, once for each name, a module with the two rivals and the type that stands for the name. The real calls
    /// do not see the rivals there. Returns the module's name.
    fn declare_rivals(&mut self, name: &str, arity: usize) -> Ident {
        let module = format_ident!("__rivals_of_{name}");
        if !self.callee_traits.insert(module.to_string()) {
            return module;
        }
        let (private, borrows) = (self.root.private(), borrows_receiver(name));
        let (method, parameters) = (Ident::new_raw(name, Span::call_site()), vec![quote!(_: ()); arity]);
        self.prologue.extend(quote! {
            #[allow(dead_code, nonstandard_style, unreachable_pub)]
            mod #module {
                pub struct Named;
                pub trait TheBuiltInThatAGpuWouldRun<Result>: ::core::marker::Sized {
                    fn #method(self, #(#parameters),*) -> Result { loop {} }
                }
                pub trait TheInherentMethodLacksABound<Result>: ::core::marker::Sized {
                    fn #method(self, #(#parameters),*) -> Result { loop {} }
                }
            }
            #[allow(dead_code, nonstandard_style, unreachable_pub)]
            impl #module::Named {
                fn #method(self, #(#parameters),*) -> #private::BuiltIn { #private::BuiltIn }
            }
            impl<Receiver: #private::inherent::Precedes<#borrows>> #module::TheBuiltInThatAGpuWouldRun<#private::BuiltIn> for Receiver {}
            impl<Receiver: #private::inherent::IsTaken<#borrows>> #module::TheInherentMethodLacksABound<#private::inherent::NotInherent> for Receiver {}
        });
        module
    }
}
