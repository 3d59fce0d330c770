//! The one copy of a function's body, which either runs (on the simulator) or describes itself (for lowering).

use super::marker::Marker;
use crate::errors::Errors;
use crate::names::hidden;
use crate::options::Options;
use crate::signature::{Passing, Role, Signature};
use crate::translate::translate;
use proc_macro2::TokenStream;
use quote::quote;
use syn::Stmt;

pub struct Body {
    /// Statements whose last gives the function's value.
    pub statements: TokenStream,
    pub dynamic_ranks: Vec<usize>,
}

/// What the added code, which carries the user's spans, would set off.
pub fn allowed_lints() -> TokenStream {
    quote! {
        #[allow(unused_parens, unused_braces, unused_qualifications, non_local_definitions)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
    }
}

pub fn expand(
    signature: &Signature,
    mut block: syn::Block,
    marker: &Marker,
    options: &Options,
    errors: &mut Errors,
) -> Body {
    crate::unfold::unfold(&mut block);
    let translation = translate(signature, &block, options.maths, &options.root);
    errors.append(translation.errors);
    crate::rewrite::rewrite(&mut block, translation.edits, &options.root);
    let (items, statements): (Vec<_>, _) =
        block.stmts.drain(..).partition(|statement| matches!(statement, Stmt::Item(_)));
    block.stmts = statements;

    let (private, marker, holes_name) = (options.root.private(), marker.ty(), hidden("holes", 0));
    let (prologue, holes, text, files) = (translation.prologue, translation.holes, translation.text, translation.files);
    let instance = translation.has_static_shared.then(|| {
        let specialized = signature.parameters.iter().filter(|parameter| parameter.passing == Passing::Specialize);
        let (instance, names) = (hidden("instance", 0), specialized.filter_map(|parameter| parameter.name()));
        let names = names.map(|name| crate::names::relocate(quote!(#name), proc_macro2::Span::call_site()));
        quote!(let #instance = #private::Instance::of::<#marker>()#(.with(#names))*.number();)
    });
    let needs_types = signature.role == Role::Kernel && !signature.has_bad_type;
    let parameter_types = signature.parameters.iter().filter(|_| needs_types).map(|parameter| parameter.element());
    let owner = signature.is_in_impl.then(|| quote!(#holes_name.owner::<Self>();));
    let result = if signature.has_bad_type { quote!(unknown) } else { quote!(blank) };
    let statements = quote! {
        #[allow(unused_imports)]
        use #private::{Current as _, Equality as _, NoEquality as _, Resolve as _};
        #(#items)*
        #prologue
        #instance
        if !#private::is_describing() #block else {
            let mut #holes_name = #private::Holes::default();
            #holes
            #(#holes_name.parameter::<#parameter_types>();)*
            #owner
            #holes_name.describe::<#marker>(#text, &[#(#files),*]);
            #private::#result()
        }
    };
    Body { statements, dynamic_ranks: translation.dynamic_ranks }
}
