//! The one copy of a function's body, which either runs (on the simulator) or describes itself (for lowering).

use super::marker::{Marker, call_with_type};
use crate::editor::in_editor;
use crate::errors::Errors;
use crate::names::{Root, hidden};
use crate::options::Options;
use crate::signature::{Parameter, Passing, Role, Signature};
use crate::translate::translate;
use proc_macro2::TokenStream;
use quote::quote;
use syn::Stmt;

pub struct Body {
    /// Statements whose last gives the function's value.
    pub statements: TokenStream,
    pub dynamic_ranks: Vec<usize>,
}

/// What the added code, which carries the user's spans, would set off. Clippy's `correctness` lints still see the body.
/// These go before the user's attributes, so that those can turn a lint on again.
pub fn allowed_lints() -> TokenStream {
    quote! {
        #[allow(unused_parens, unused_braces, unused_qualifications, non_local_definitions)]
        #[allow(clippy::style, clippy::complexity, clippy::perf, clippy::suspicious)]
        #[allow(clippy::pedantic, clippy::nursery, clippy::restriction)]
        // Other threads can change the condition.
        #[allow(clippy::while_immutable_condition)]
    }
}

/// Checks the type of each of a kernel's parameters. In a function, rustc then keeps quiet about what follows from it.
pub fn parameter_checks(signature: &Signature, root: &Root) -> TokenStream {
    let check = |parameter: &Parameter| {
        let is_generic = |name: &syn::Ident| signature.generics.type_params().any(|generic| generic.ident == *name);
        let is_specialized =
            parameter.passing == Passing::Specialize && !crate::types::as_ident(&parameter.ty).is_some_and(is_generic);
        let function = if is_specialized { "specialized_parameter" } else { "kernel_parameter" };
        let check = call_with_type(function, parameter.element(), root);
        quote!(#check;)
    };
    let is_checked = signature.role == Role::Kernel && !signature.has_bad_type;
    signature.parameters.iter().filter(|_| is_checked).map(check).collect()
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
    crate::rewrite::rewrite(&mut block, translation.edits, &options.root, errors);
    if in_editor() {
        let private = options.root.private();
        let statements = quote!(use #private::{Current as _, Resolve as _}; #block);
        return Body { statements, dynamic_ranks: translation.dynamic_ranks };
    }
    let (items, statements): (Vec<_>, _) =
        block.stmts.drain(..).partition(|statement| matches!(statement, Stmt::Item(_)));
    block.stmts = statements;

    let (private, checks) = (options.root.private(), parameter_checks(signature, &options.root));
    let result = match &signature.result {
        _ if signature.has_bad_type => quote!(#private::unknown()),
        Some(ty) => marker.blank(ty, &options.root),
        None => quote!(),
    };
    let (marker, holes_name) = (marker.ty(), hidden("holes", 0));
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
    let statements = quote! {
        #[allow(unused_imports)]
        use #private::{Current as _, Equality as _, Debugged as _, NoEquality as _, NotDebugged as _, Resolve as _};
        #(#items)*
        #checks
        #prologue
        #instance
        if !#private::is_describing() #block else {
            let mut #holes_name = #private::Holes::default();
            #holes
            #(#holes_name.parameter::<#parameter_types>();)*
            #owner
            #holes_name.describe::<#marker>(#text, &[#(#files),*]);
            #result
        }
    };
    Body { statements, dynamic_ranks: translation.dynamic_ranks }
}
