//! The attributes of `warpsmith`, which re-exports and documents them.
//!
//! Each one parses, checks and translates, and then expands. Expansion cannot fail, and it happens beside errors too,
//! so that the editor and the launch sites still see the function.

mod attributes;
mod constant;
mod derive;
mod edit;
mod editor;
mod errors;
mod expand;
mod format;
mod grouping;
mod limits;
mod names;
mod operators;
mod options;
mod recover;
mod rewrite;
mod signature;
#[cfg(test)]
mod tests;
mod translate;
mod types;
mod unfold;

use proc_macro::TokenStream;

/// Makes a function a GPU kernel. Calling it on the host gives a launch builder.
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::kernel(arguments.into(), item.into()).into()
}

/// Makes a function, or every method of an `impl`, callable from device code.
#[proc_macro_attribute]
pub fn device(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::device(arguments.into(), item.into()).into()
}

/// Puts a `static` in constant memory.
#[proc_macro_attribute]
pub fn constant(arguments: TokenStream, item: TokenStream) -> TokenStream {
    constant::expand(arguments.into(), item.into()).into()
}

/// Lets a `#[repr(C)]` struct, or a fieldless enum with an integer `repr`, be used in device code.
#[proc_macro_derive(DeviceCopy, attributes(device_copy))]
pub fn derive_device_copy(item: TokenStream) -> TokenStream {
    derive::expand(item.into()).into()
}
