//! The attributes of `warpsmith`, which re-exports and documents them. Rustdoc would append any docs given here to those.
//!
//! A function passes through `parse`, `resolve`, `check`, `translate` and `instrument`, which `expand/body.rs` calls in
//! turn. A function with errors is expanded too, so that the editor and the launch sites still see it.

extern crate warpsmith_syntax as syntax;

mod check;
mod constant;
mod derive;
mod editor;
mod errors;
mod expand;
mod instrument;
mod key;
mod names;
mod operators;
mod parse;
mod resolve;
#[cfg(test)]
mod tests;
mod translate;
mod types;

use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::kernel(arguments.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn device(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::device(arguments.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn constant(arguments: TokenStream, item: TokenStream) -> TokenStream {
    constant::expand(arguments.into(), item.into()).into()
}

#[proc_macro_derive(DeviceCopy, attributes(device_copy))]
pub fn derive_device_copy(item: TokenStream) -> TokenStream {
    derive::expand(item.into()).into()
}
