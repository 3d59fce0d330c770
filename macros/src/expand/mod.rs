//! What `#[kernel]` and `#[device]` turn an item into.

mod body;
mod data;
mod foreign;
mod foreign_places;
mod function;
mod header;
mod kernel;
mod marker;
mod methods;
mod traits;

use crate::editor::in_editor;
use crate::errors::Errors;
use crate::names::{Root, mentions};
use crate::parse::grouping::{Parenthesize, for_parsing, has_fragments};
use crate::parse::options::{Attribute, Options};
use crate::parse::{limits, recover};
use crate::types;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Item;
use syn::visit_mut::VisitMut;

pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(Attribute::Kernel, arguments, item, |parsed, options, errors| match parsed {
        Item::Fn(function) if function.sig.receiver().is_none() => Ok(kernel::expand(function, options, errors)),
        _ => Err("#[kernel] goes on a function that takes no `self`"),
    })
}

pub fn device(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(Attribute::Device, arguments, item, |parsed, options, errors| match parsed {
        Item::Fn(function) if is_in_impl(&function) => Err("for a method, put #[device] on the whole `impl` or trait"),
        Item::Fn(function) => Ok(function::expand_free(function, options, errors)),
        _ if options.cuda.is_some() => Err("`cuda = ..` goes on a single function"),
        Item::Impl(block) => Ok(methods::expand(block, options, errors)),
        Item::Trait(declared) => Ok(traits::expand(declared, options, errors)),
        Item::Type(mut alias) => {
            *alias.ty = types::with_views(&alias.ty, &options.root);
            Ok(alias.into_token_stream())
        }
        Item::Struct(declared) => Ok(data::expand(declared.into(), &options.root, errors)),
        Item::Enum(declared) => Ok(data::expand(declared.into(), &options.root, errors)),
        _ => Err("#[device] goes on a function, an `impl`, a trait or a type"),
    })
}

fn expand(
    attribute: Attribute,
    arguments: TokenStream,
    item: TokenStream,
    expand_item: fn(Item, &Options, &mut Errors) -> Result<TokenStream, &'static str>,
) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::parse(attribute, arguments, &mut errors);
    let expanded = parse(item.clone(), &options.root, &mut errors).map(|mut parsed| {
        Parenthesize.visit_item_mut(&mut parsed);
        expand_item(parsed, &options, &mut errors).unwrap_or_else(|message| {
            errors.push(syn::Error::new(Span::call_site(), message));
            as_host_code(item.clone(), &options.root)
        })
    });
    let expanded = expanded.unwrap_or_else(|| if in_editor() { item } else { TokenStream::new() });
    // The editor completes by position in the expansion, so an error that comes and goes must not shift the item.
    if in_editor() { quote!(#expanded #errors) } else { quote!(#errors #expanded) }
}

/// Parses the item, or as much of the item as can be used.
fn parse(mut item: TokenStream, root: &Root, errors: &mut Errors) -> Option<Item> {
    if let Err(error) = limits::check(&item) {
        item = recover::without_bodies(item, root, &error.to_string());
        errors.push(error);
        limits::check(&item).ok()?;
    }
    let item = for_parsing(item);
    // rustc and the editor have already reported a body's syntax errors. So syn's error is reported only for an item
    // with `macro_rules!` fragments, where rustc accepts more than syn does.
    let recover = |error: syn::Error| {
        if in_editor() {
            return syn::parse2(recover::without_broken_statements(recover::with_withheld_bodies(item.clone(), root)));
        }
        let reason = format!("unsupported syntax: {error}");
        if item.clone().into_iter().any(|token| has_fragments(&token)) {
            errors.push(error);
        }
        syn::parse2(recover::without_bodies(item.clone(), root, &reason))
    };
    match syn::parse2(item.clone()).or_else(recover) {
        Err(error) if !in_editor() => {
            errors.push(error);
            None
        }
        result => result.ok(),
    }
}

/// Whether `function` shows that it is in an `impl`. An attribute does not see what is around its item.
fn is_in_impl(function: &syn::ItemFn) -> bool {
    let statements = function.block.stmts.iter().filter(|statement| !matches!(statement, syn::Stmt::Item(_)));
    let signature = &function.sig;
    signature.receiver().is_some() || mentions(quote!(#signature #(#statements)*), &|name| name == "Self")
}

/// Gives back an item on which the attribute is misplaced. A function loses its device code, which would only give more
/// errors.
fn as_host_code(item: TokenStream, root: &Root) -> TokenStream {
    let Ok(mut function) = syn::parse2::<syn::ItemFn>(item.clone()) else { return item };
    for input in &mut function.sig.inputs {
        if let syn::FnArg::Typed(typed) = input {
            typed.attrs.clear();
        }
    }
    let function = function.into_token_stream();
    if in_editor() { function } else { recover::without_bodies(function, root, "misplaced attribute") }
}
