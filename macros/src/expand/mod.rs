//! What `#[kernel]` and `#[device]` turn an item into.

mod body;
mod foreign;
mod function;
mod kernel;
mod marker;
mod methods;

use crate::errors::Errors;
use crate::options::{Attribute, Options};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Item;

pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(Attribute::Kernel, arguments, item, |parsed, options, errors| match parsed {
        Item::Fn(function) if function.sig.receiver().is_none() => Ok(kernel::expand(function, options, errors)),
        _ => Err("#[kernel] goes on a function that takes no `self`"),
    })
}

pub fn device(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(Attribute::Device, arguments, item, |parsed, options, errors| match parsed {
        Item::Fn(function) if function.sig.receiver().is_some() => {
            Err("for a method, put #[device] on the whole `impl`")
        }
        Item::Fn(function) => Ok(function::expand_free(function, options, errors)),
        Item::Impl(_) if options.cuda.is_some() => Err("`cuda = ..` goes on a single function"),
        Item::Impl(block) => Ok(methods::expand(block, options, errors)),
        Item::Struct(_) | Item::Enum(_) => {
            Err("#[device] goes on a function or an `impl`: for a type, write #[derive(DeviceCopy)]")
        }
        _ => Err("#[device] goes on a function or an `impl`"),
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
    let expanded = syn::parse2(item.clone()).and_then(|parsed| {
        expand_item(parsed, &options, &mut errors)
            .map_err(|message| syn::Error::new(proc_macro2::Span::call_site(), message))
    });
    let expanded = expanded.unwrap_or_else(|error| {
        errors.push(error);
        item
    });
    quote!(#errors #expanded)
}
