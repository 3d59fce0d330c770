//! `#[device] struct` and `#[device] enum`: types that live only in device code.

use super::body::allowed_lints;
use super::marker::{add_needed_bounds, call_with_type};
use crate::derive::visibility;
use crate::editor::copied;
use crate::errors::{Errors, snippet};
use crate::names::{Root, hidden, mentions, spelling, unplaced};
use crate::parse::bounds::{bounds_of, closure_generics, paths_of_bounds};
use crate::types::{self, Views};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Data, DeriveInput};

/// A struct, or one variant of an enum.
struct Form {
    name: String,
    /// `Self` or `Self::Variant`.
    path: TokenStream,
    fields: Vec<Field>,
}

struct Field {
    member: TokenStream,
    name: String,
    visibility: String,
    /// The runtime's `DeviceField`. Every method reaches a field through this one call, so a type that device code cannot
    /// hold gives identical errors, which rustc prints once.
    access: TokenStream,
}

pub fn expand(mut item: DeriveInput, root: &Root, errors: &mut Errors) -> TokenStream {
    let is_sound = check(&item, errors);
    Views(root).visit_data_mut(&mut item.data);
    let forms = match &item.data {
        _ if !is_sound => Vec::new(),
        Data::Struct(data) => vec![Form::new(&item.ident, quote!(Self), &data.fields, true, root)],
        Data::Enum(data) => Vec::from_iter(data.variants.iter().map(|variant| {
            let name = unplaced(&variant.ident);
            Form::new(&variant.ident, quote!(Self::#name), &variant.fields, false, root)
        })),
        Data::Union(_) => unreachable!("only structs and enums come here"),
    };
    let described = copied(described(&item, &forms, root));
    let (no_drop, patterns) = (copied(no_drop(&item)), copied(for_patterns(&item, root)));
    quote!(#item #described #no_drop #patterns)
}

/// Returns whether the fields can be described.
fn check(item: &DeriveInput, errors: &mut Errors) -> bool {
    let mut found = Errors::default();
    let fields: Vec<_> = match &item.data {
        Data::Struct(data) => data.fields.iter().collect(),
        Data::Enum(data) => {
            if data.variants.is_empty() {
                found.add(
                    &item.ident,
                    "in device code an enum has a variant: for a type without data, write `struct Name;`",
                );
            }
            data.variants.iter().flat_map(|variant| &variant.fields).collect()
        }
        Data::Union(_) => Vec::new(),
    };
    closure_generics(&item.generics).iter().for_each(|name| found.add(name, crate::check::types::NO_KEPT_CLOSURES));
    for field in fields.into_iter().filter(|field| types::last_name(&field.ty).as_deref() != Some("PhantomData")) {
        found.extend(crate::check::types::refusal(&field.ty));
        if types::holds_a_group(&field.ty) {
            found.add(
                &field.ty,
                "a field cannot be an array of references: use a tuple, or pass the array beside the struct",
            );
        }
        let is_own = |name: &Ident| *name == item.ident || name == "Self";
        // A path may lead to another type of this name, so rustc has to judge a type with one.
        let tokens = field.ty.to_token_stream();
        if !tokens.to_string().contains("::") && mentions(tokens, &is_own) {
            found.add(
                &field.ty,
                "in device code a type cannot hold itself, even by reference: keep an index in its place",
            );
        }
    }
    if has_conditional_part(item) {
        found.add(
            &item.ident,
            "#[device] cannot see which fields or variants a #[cfg] leaves: put it on the whole type",
        );
    }
    if derives(item, "DeviceCopy") {
        found.add(&item.ident, "#[derive(DeviceCopy)] already lets device code hold this type: remove #[device]");
    }
    let is_sound = found.is_empty();
    errors.append(found);
    is_sound
}

fn has_conditional_part(item: &DeriveInput) -> bool {
    struct Search(bool);
    impl syn::visit::Visit<'_> for Search {
        fn visit_attribute(&mut self, attribute: &syn::Attribute) {
            self.0 |= attribute.path().is_ident("cfg");
        }
    }
    let mut search = Search(false);
    syn::visit::Visit::visit_data(&mut search, &item.data);
    search.0
}

/// Whether a `#[derive(..)]` below the attribute names this trait. One above it has been expanded already.
fn derives(item: &DeriveInput, name: &str) -> bool {
    let lists = item.attrs.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let paths =
        lists.filter_map(|list| list.parse_args_with(Punctuated::<syn::Path, syn::Token![,]>::parse_terminated).ok());
    paths.flatten().any(|path| path.segments.last().is_some_and(|last| last.ident == name))
}

impl Form {
    fn new(name: &Ident, path: TokenStream, fields: &syn::Fields, is_struct: bool, root: &Root) -> Self {
        let fields = fields.iter().zip(fields.members()).map(|(field, member)| Field {
            name: if let syn::Member::Named(name) = &member { spelling(name) } else { snippet(&member) },
            member: unplaced(member),
            visibility: if is_struct { visibility(&field.vis) } else { String::new() },
            access: call_with_type("device_field", &field.ty, root),
        });
        Self { name: spelling(name), path, fields: fields.collect() }
    }

    fn parts(&self) -> TokenStream {
        let parts =
            self.fields.iter().map(|Field { name, visibility, access, .. }| quote!(#access.named(#name, #visibility)));
        quote!(::std::vec![#(#parts),*])
    }

    /// A value whose fields are what `method` gives.
    fn made_by(&self, method: TokenStream) -> TokenStream {
        let (path, fields) =
            (&self.path, self.fields.iter().map(|Field { member, access, .. }| quote!(#member: #access.#method)));
        quote!(#path { #(#fields),* })
    }

    fn write(&self, words: &Ident) -> TokenStream {
        let (path, value) = (&self.path, hidden("value", 0));
        let fields = self.fields.iter().map(|Field { member, access, .. }| {
            quote!(#access.write(match self { #path { #member: #value, .. } => ::core::option::Option::Some(#value), _ => ::core::option::Option::None }, #words);)
        });
        fields.collect()
    }
}

/// The `impl` of `DeviceValue`. Without `forms`, after an error, it only spares the type's uses further errors.
fn described(item: &DeriveInput, forms: &[Form], root: &Root) -> TokenStream {
    if derives(item, "DeviceCopy") {
        return quote!();
    }
    let (private, name, words, lints) = (root.private(), &item.ident, hidden("words", 0), allowed_lints());
    let mut generics = item.generics.clone();
    add_needed_bounds(&mut generics, &item.generics, (!forms.is_empty()).then(|| quote!(#private::Owned)));
    let (parameters, arguments, clause) = generics.split_for_impl();
    let (derived, unknown) = (hidden("derived", 0), quote!(#private::unknown()));
    let (is_enum, spelt) = (matches!(item.data, Data::Enum(_)), spelling(name));
    let (parts, write, read) = match forms {
        [] => (unknown.clone(), quote!(), unknown.clone()),
        [only] if !is_enum => (only.parts(), only.write(&words), only.made_by(quote!(read(#words)))),
        _ => of_variants(forms, &derived, &words, &private),
    };
    let blank = forms.first().map_or(unknown, |first| first.made_by(quote!(blank())));
    let (accesses, traits) = (
        forms.iter().flat_map(|form| &form.fields).map(|field| &field.access),
        if forms.is_empty() { quote!(#private::unknown()) } else { standard_traits(item, &private) },
    );
    quote! {
        #lints
        #[allow(unreachable_patterns, unused_variables, unused_imports, deprecated)]
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        unsafe impl #parameters #private::Described for #name #arguments #clause {
            type Itself = Self;
            type Shown = Self;
            type Viewed = Self;
            // Asking each field makes rustc refuse types that hold each other.
            const HOLDS_NAMED: bool = true #(| #accesses.holds_named)*;

            fn ty() -> #private::RustType {
                use #private::NotProved as _;
                let (#derived, _) = (#traits, <Self as #private::Described>::HOLDS_NAMED);
                #private::device_type::<Self>(#spelt, ::core::module_path!(), #is_enum, #derived, #parts)
            }

            fn write(&self, #words: &mut ::std::vec::Vec<u64>) {
                #write
            }

            fn read(#words: &mut #private::Words<'_>) -> Self {
                use #private::Unreadable as _;
                #read
            }

            fn blank() -> Self {
                #blank
            }
        }
    }
}

/// The parts of an enum, and the code that writes and reads it. Each variant has a flag and then its fields.
fn of_variants(
    forms: &[Form],
    derived: &Ident,
    words: &Ident,
    private: &TokenStream,
) -> (TokenStream, TokenStream, TokenStream) {
    let parts = forms.iter().map(|form| {
        let (name, fields) = (&form.name, form.parts());
        quote!(#private::variant::<Self>(#name, #derived, #fields))
    });
    let write = forms.iter().map(|form| {
        let (path, fields) = (&form.path, form.write(words));
        quote!(#words.push(match self { #path { .. } => 1, _ => 0 }); #fields)
    });
    let found = hidden("found", 0);
    let read = forms.iter().map(|form| {
        let (value, accesses) = (form.made_by(quote!(read(#words))), form.fields.iter().map(|field| &field.access));
        quote!(if #words.word() != 0 { #found = ::core::option::Option::Some(#value) } else { #(#accesses.skip(#words);)* })
    });
    let read = quote!(let mut #found = ::core::option::Option::None; #(#read)* #found.unwrap_or_else(<Self as #private::Described>::blank));
    (quote!(::std::vec![#(#parts),*]), write.collect(), read)
}

/// The runtime's `Derived` for the type.
fn standard_traits(item: &DeriveInput, private: &TokenStream) -> TokenStream {
    let [clone, equality, copy] = ["Clone", "PartialEq", "Copy"].map(|name| derives(item, name));
    let names: Vec<_> = item.generics.type_params().map(|parameter| &parameter.ident).collect();
    let is_generic = !names.is_empty();
    quote!(#private::Derived {
        clone: #clone,
        equality: #equality,
        copy: if #private::IsCopy::<Self>(::core::marker::PhantomData).proved() || (#copy #(&& #private::is_data::<#names>())*) {
            ::core::option::Option::Some(true)
        } else {
            (!#is_generic).then_some(false)
        },
    })
}

/// Makes rustc refuse an `impl Drop` for the type. The error names the trait.
fn no_drop(item: &DeriveInput) -> TokenStream {
    let (name, (parameters, arguments, clause)) = (&item.ident, item.generics.split_for_impl());
    let for_the_type = quote_spanned!(name.span()=> impl #parameters DeviceCodeRunsNoDrop_RemoveTheImplOfDrop for #name #arguments #clause {});
    quote! {
        #[allow(dead_code, drop_bounds, nonstandard_style, deprecated)]
        const _: () = {
            trait DeviceCodeRunsNoDrop_RemoveTheImplOfDrop {}
            impl<Dropped: ::core::ops::Drop> DeviceCodeRunsNoDrop_RemoveTheImplOfDrop for Dropped {}
            #for_the_type
        };
    }
}

/// A variant without fields is evaluated away from its pattern, where nothing tells its generics. This method, which
/// lookup prefers, picks some. It is left out if no number meets their bounds.
fn for_patterns(item: &DeriveInput, root: &Root) -> TokenStream {
    const OF_NUMBERS: &str = "Clone Copy Debug Default DeviceCopy Float Int PartialEq PartialOrd Scalar";
    let argument = |parameter: &syn::GenericParam| match parameter {
        syn::GenericParam::Lifetime(_) => Some(quote!('static)),
        syn::GenericParam::Const(constant) => Some(match &*snippet(&constant.ty) {
            "bool" => quote!(false),
            "char" => quote!('0'),
            _ => quote!(0),
        }),
        syn::GenericParam::Type(parameter) => {
            let bounds = bounds_of(&item.generics, &parameter.ident);
            let has_arguments = |bound: &syn::Path| bound.segments.iter().any(|part| !part.arguments.is_none());
            let is_met = bounds.iter().all(|bound| OF_NUMBERS.split(' ').any(|known| known == bound))
                && !paths_of_bounds(&item.generics, &parameter.ident).any(has_arguments);
            is_met.then(|| if bounds.iter().any(|bound| bound == "Float") { quote!(f32) } else { quote!(u32) })
        }
    };
    let is_open = matches!(item.data, Data::Enum(_)) && item.generics.params.len() > item.generics.lifetimes().count();
    let arguments = item.generics.params.iter().map(argument).collect::<Option<Vec<_>>>();
    let Some(arguments) = arguments.filter(|_| is_open && item.generics.where_clause.is_none()) else {
        return quote!();
    };
    let (name, private) = (&item.ident, root.private());
    quote! {
        #[allow(dead_code, deprecated)]
        impl #name<#(#arguments),*> {
            #[doc(hidden)]
            pub fn __in_pattern(&self) -> #private::Contents<'_, Self> {
                #private::Current::__contents(self)
            }
        }
    }
}
