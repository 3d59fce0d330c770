//! `#[derive(DeviceCopy)]`.

use crate::errors::{Errors, snippet};
use crate::names::{Root, ends, spelling, unplaced};
use crate::parse::options::{Attribute, Options};
use crate::types;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, parse_quote};

/// The bodies of the methods that differ between a struct and an enum.
struct Methods {
    layout: TokenStream,
    write: TokenStream,
    read: TokenStream,
    /// Further items, such as those that make rustc check what the macro cannot.
    checks: TokenStream,
}

pub fn expand(item: TokenStream) -> TokenStream {
    let input: DeriveInput = match crate::parse::limits::check(&item).and_then(|()| syn::parse2(item)) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let arguments = input.attrs.iter().find(|attribute| attribute.path().is_ident("device_copy"));
    let arguments =
        arguments.and_then(|attribute| attribute.meta.require_list().map_err(|error| errors.push(error)).ok());
    let options =
        Options::parse(Attribute::Other, arguments.map(|list| list.tokens.clone()).unwrap_or_default(), &mut errors);
    let (root, private) = (&options.root, options.root.private());
    let methods = match &input.data {
        Data::Struct(data) => of_struct(&input, data, root),
        Data::Enum(data) => of_enum(&input, data, &private),
        Data::Union(data) => {
            Err(syn::Error::new_spanned(data.union_token, "device code has no unions: use `to_bits` and `from_bits`"))
        }
    };
    // The traits are implemented even after an error, so that the type's uses give no further errors.
    let Methods { layout, write, read, checks } = methods.unwrap_or_else(|error| {
        errors.push(error);
        let unknown = quote!(#private::unknown());
        Methods { layout: unknown.clone(), write: quote!(), read: unknown, checks: quote!() }
    });
    let mut generics = input.generics.clone();
    for name in input.generics.type_params().map(|parameter| &parameter.ident) {
        generics.make_where_clause().predicates.push(parse_quote!(#name: #root::DeviceCopy));
    }
    let (name, (parameters, arguments, clause)) = (&input.ident, generics.split_for_impl());
    quote! {
        #errors
        #checks
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        unsafe impl #parameters #private::Described for #name #arguments #clause {
            type Itself = Self;
            type Shown = Self;
            type Viewed = Self;
            const FORM: #private::Form = #private::Form::Named;

            fn ty() -> #private::RustType {
                #private::RustType::Data(#layout)
            }

            fn write(&self, _words: &mut ::std::vec::Vec<u64>) {
                #write
            }

            fn read(_words: &mut #private::Words<'_>) -> Self {
                #read
            }

            fn blank() -> Self {
                <Self as #private::Described>::read(&mut #private::Words::new(&[]))
            }
        }

        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        unsafe impl #parameters #root::DeviceCopy for #name #arguments #clause {
            fn layout() -> #private::Type {
                #private::layout_of::<Self>()
            }
        }
    }
}

fn representations(input: &DeriveInput) -> Vec<syn::Path> {
    let attributes = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let lists = attributes.filter_map(|attribute| {
        attribute.parse_args_with(Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated).ok()
    });
    lists.flatten().map(|meta| meta.path().clone()).collect()
}

fn of_struct(input: &DeriveInput, data: &syn::DataStruct, root: &Root) -> syn::Result<Methods> {
    let (representations, private) = (representations(input), root.private());
    if let Some(packed) = representations.iter().find(|path| path.is_ident("packed")) {
        return Err(syn::Error::new_spanned(
            packed,
            "a GPU cannot load the misaligned fields of a packed struct: remove `packed`",
        ));
    }
    if !representations.iter().any(|path| path.is_ident("C") || path.is_ident("transparent")) {
        let message = format!("`{}` needs #[repr(C)], so that the host and the GPU lay it out alike", input.ident);
        return Err(syn::Error::new_spanned(&input.ident, message));
    }
    let refusals = data.fields.iter().filter_map(|field| field_refusal(&field.ty));
    let all = refusals.reduce(|mut all, next| {
        all.combine(next);
        all
    });
    all.map_or(Ok(()), Err)?;
    let members: Vec<_> = data.fields.members().map(unplaced).collect();
    let names = data.fields.members().map(|member| match &member {
        syn::Member::Named(name) => spelling(name),
        syn::Member::Unnamed(_) => snippet(member),
    });
    // All methods reach a field through the same call, which has the span of the field's type. A field that is not
    // `DeviceCopy` then gives identical errors, which rustc prints once.
    let fields = data.fields.iter().zip(&members).map(|(field, member)| {
        let (first, last) = ends(&field.ty);
        let (root, this) = (root.at(first), crate::names::hidden("this", 0));
        let place = crate::names::spanning(quote!(&#this.#member), (first, last));
        let selector = quote_spanned!(first=> |#this: &Self| #place);
        quote_spanned!(first=> #root::__private::struct_field(#selector))
    });
    let visibilities = data.fields.iter().map(|field| visibility(&field.vis));
    let (name, fields) = (spelling(&input.ident), fields.collect::<Vec<_>>());
    Ok(Methods {
        layout: quote!(#private::struct_layout::<Self>(#name, ::std::vec![#(#fields.named(#names)),*], ::core::module_path!(), &[#(#visibilities),*])),
        write: quote!(#(#fields.write(&self.#members, _words);)*),
        read: quote!(Self { #(#members: #fields.read(_words)),* }),
        checks: quote!(),
    })
}

/// The path of the module in which a field is visible, or an empty string if the field is `pub`.
pub fn visibility(written: &syn::Visibility) -> String {
    match written {
        syn::Visibility::Public(_) => String::new(),
        syn::Visibility::Restricted(within) => {
            within.path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>().join("::")
        }
        syn::Visibility::Inherited => "self".into(),
    }
}

fn field_refusal(ty: &syn::Type) -> Option<syn::Error> {
    if !matches!(types::bare(ty), syn::Type::Reference(_) | syn::Type::Tuple(_)) {
        return crate::check::types::refusal(ty);
    }
    let allowed = "a field is a number, a `bool`, an array or another such struct";
    Some(syn::Error::new_spanned(ty, format!("`{}` cannot be copied to a GPU: {allowed}", snippet(ty))))
}

fn of_enum(input: &DeriveInput, data: &syn::DataEnum, private: &TokenStream) -> syn::Result<Methods> {
    let ident = &input.ident;
    if let Some(variant) = data.variants.iter().find(|variant| !matches!(variant.fields, syn::Fields::Unit)) {
        return Err(syn::Error::new_spanned(
            variant,
            "in GPU memory a variant has no fields: keep the data in a struct, beside the enum. For an enum that lives only \
             in device code, write #[device] in place of this derive",
        ));
    }
    let representations = representations(input);
    let is_integer = |name: &&Ident| types::is_primitive(name);
    let (Some(integer), 1) =
        (representations.iter().filter_map(syn::Path::get_ident).find(is_integer), representations.len())
    else {
        let message = format!(
            "`{ident}` needs an integer `repr` and no other, such as #[repr(u8)], so that the host and the GPU agree on its size"
        );
        return Err(syn::Error::new_spanned(ident, message));
    };
    let (name, variants) = (spelling(ident), data.variants.iter().map(|variant| &variant.ident).collect::<Vec<_>>());
    let variants: Vec<_> = variants.into_iter().map(crate::editor::copied).collect();
    // In a `repr` the name means the primitive, whatever type of that name is in scope.
    let integer = quote!(::core::primitive::#integer);
    let specializable =
        crate::editor::copied(quote!(#[diagnostic::do_not_recommend] impl #private::Specializable for #ident {}));
    let message = format!("`{name}` needs a variant that is 0, since new GPU memory is all zeros");
    Ok(Methods {
        layout: quote!(#private::enum_layout::<#integer, Self>(#name, &[#(Self::#variants),*])),
        write: quote!(<#integer as #private::Described>::write(&match *self { #(Self::#variants => Self::#variants as #integer),* }, _words);),
        read: quote!(_words.variant([#(Self::#variants),*])),
        checks: quote_spanned!(ends(ident).0=> #specializable #[allow(clippy::all, clippy::pedantic)] const _: () = ::core::assert!(false #(|| #ident::#variants as #integer == 0)*, #message);),
    })
}
