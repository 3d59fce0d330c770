//! Tells a built-in method from one of the same name that a trait of the user's gives to a type parameter or to a
//! number.
//!
//! A bound's methods come before all others, and no trait shows where a method is from. Its path does, which lowering
//! gets.

use super::Holes;
use crate::names::{device_flag, hidden, spelling, unplaced};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syntax::methods::may_be_built_in;

/// Every number has these from a generic trait, so that a path to one would be ambiguous.
const GENERIC: [&str; 7] = ["clone", "from", "into", "try_from", "try_into", "sum", "product"];

impl Holes<'_> {
    pub fn note_what_bounds_mean_by(&mut self, name: &Ident) {
        for parameter in self.signature.generics_with_foreign_bounds() {
            let parameter = unplaced(parameter);
            self.note_for_type(name, &parameter, |path_of, method| {
                let is_device_code = device_flag(method);
                quote!((#path_of(<#parameter>::#method), <#parameter>::#is_device_code))
            });
        }
    }

    /// Tells lowering the types to which a bound of the user's may give methods whose paths it is not told.
    pub fn note_open_types(&mut self) {
        let (holes, parameters) = (hidden("holes", 0), self.signature.generics_with_foreign_bounds());
        let parameters = parameters.into_iter().map(unplaced);
        self.add_once(quote!(#(#holes.open_type::<#parameters>();)*));
    }

    /// Tells lowering what `name` means for each bound that is spelt `Scalar`, `Float` or `Int`, which may be a user's
    /// own. Each is asked by itself, since an `Ord` bound beside it has some of the same method names.
    pub fn note_what_number_bounds_mean_by(&mut self, name: &Ident) {
        for (parameter, bound) in self.signature.number_bounds() {
            let (parameter, bound) = (unplaced(parameter), unplaced(bound));
            self.note_for_type(name, &bound, |path_of, method| {
                let is_device_code = device_flag(method);
                quote!({
                    fn of_bound<Bounded: #bound>() -> (&'static str, bool) {
                        (#path_of(<Bounded>::#method), <Bounded>::#is_device_code)
                    }
                    of_bound::<#parameter>()
                })
            });
        }
    }

    /// Notes the meaning of a method for one type. From the runtime's `path_of` and the name, `path` builds a pair:
    /// the method's path, and whether it is device code.
    fn note_for_type(
        &mut self,
        name: &Ident,
        subject: &TokenStream,
        path: impl Fn(TokenStream, &Ident) -> TokenStream,
    ) {
        let name = spelling(name);
        if !may_be_built_in(&name)
            || GENERIC.contains(&&*name)
            || !self.noted_names.insert(format!("{subject}::{name}"))
        {
            return;
        }
        let (holes, private, method) =
            (hidden("holes", 0), self.root.private(), Ident::new_raw(&name, Span::call_site()));
        let (path, is_device_code) = (path(quote!(#private::path_of), &method), device_flag(&method));
        // rustc offers this trait as a bound where a type parameter lacks the method, so its name is the right advice.
        self.statements.extend(quote! {{
            #[allow(dead_code, nonstandard_style)]
            trait FloatOrInt { const #is_device_code: bool = false; fn #method() {} }
            impl<Any: ?::core::marker::Sized> FloatOrInt for Any {}
            #holes.meaning(#name, #path);
        }});
    }

    /// Tells lowering what `f32::function` or `T::Name::function` means. `callee` tells whether it is device code.
    pub fn note_meaning_of(&mut self, function: &syn::ExprPath, name: &Ident, callee: Option<&Ident>) {
        let (holes, private, name) = (hidden("holes", 0), self.root.private(), spelling(name));
        let function = self.among_items(function);
        if !GENERIC.contains(&&*name) && self.noted_names.insert(function.to_string()) {
            let is_device_code = callee.map_or(quote!(false), |callee| quote!(#callee.is_marked()));
            self.statements.extend(quote!(#holes.meaning(#name, (#private::path_of(#function), #is_device_code));));
        }
    }

    /// Tells lowering whether `Float` and `PrimInt` of the crate `num_traits` are in scope, by a method that only each
    /// has.
    pub fn note_foreign_number_traits(&mut self) {
        if self.noted_names.insert("foreign number traits".into()) || self.has_inner_items() {
            let results = quote!((0f32.integer_decode(), 0u8.unsigned_shl(0)));
            self.note_traits_in_scope(quote!(num_traits), quote!(WithoutNumTraits), results);
        }
    }

    /// Tells lowering which methods numbers have here from `Scalar`, `Float` and `Int`.
    pub fn note_own_number_traits(&mut self) {
        let (holes, is_first) = (hidden("holes", 0), self.noted_names.insert("own number traits".into()));
        if is_first || self.has_inner_items() {
            let methods = quote!([0u8.__methods_of_scalar(), 0f32.__methods_of_float(), 0u8.__methods_of_int()]);
            self.note_traits_in_scope(quote!(imported), quote!(NotInScope), methods);
        }
        if is_first && !self.signature.generics_with_foreign_bounds().is_empty() {
            self.statements.extend(quote!(#holes.other_bounds();));
        } else if is_first {
            let parameters = self.signature.numeric_generics.iter().map(unplaced);
            self.statements.extend(quote!(#(#holes.bounded::<#parameters>();)*));
        }
    }

    /// Hands the results of `calls` to the runtime's method `note`. A call goes to the runtime's trait `fallback` only
    /// if no other trait with that method is in scope.
    fn note_traits_in_scope(&mut self, note: TokenStream, fallback: TokenStream, calls: TokenStream) {
        let (holes, private) = (hidden("holes", 0), self.root.private());
        let results = self.among_items(quote!({
            #[allow(unused_imports)]
            use #private::#fallback as _;
            #calls
        }));
        // Two glob imports may bring two traits named `Float`, of whose use rustc would warn.
        self.add_once(quote!(#[allow(warnings)] #holes.#note(#results);));
    }
}
