//! The types that device code cannot have.

use crate::errors::snippet;
use crate::names::mentions;
use crate::types::holds_a_reference;
use quote::ToTokens;
use syn::Type;
use syn::visit::Visit;

pub const NO_KEPT_CLOSURES: &str = "a closure can be passed to a function, but cannot be returned or kept in a struct: \
    give a #[device] struct a method that does its work";

pub fn is_closure(opaque: &syn::TypeImplTrait) -> bool {
    mentions(opaque.to_token_stream(), &|name| ["Fn", "FnMut", "FnOnce"].iter().any(|known| name == known))
}

/// Why device code cannot have the type or the constructor of this name.
pub fn refusal_of_name(name: &str) -> Option<String> {
    Some(match name {
        "Vec" | "vec!" | "Box" | "VecDeque" | "HashMap" | "BTreeMap" | "HashSet" | "Rc" | "Arc" => format!(
            "`{name}` needs a heap, which device code does not have\n\
             help: for memory of a thread's own, use `local::array::<T>(len)`\n\
             help: to take `len` from the host, use `local::dynamic_array`, or mark that parameter #[specialize]"
        ),
        "String" | "str" | "char" | "format!" => {
            format!("device code has no text, so no `{name}`: use `u8` for a byte, or `println!` to print")
        }
        "u128" | "i128" => format!("device code has no `{name}`: use integers of up to 64 bits"),
        _ => return None,
    })
}

/// The first part of `ty` that device code cannot have.
pub fn refusal(ty: &Type) -> Option<syn::Error> {
    struct Search(Option<syn::Error>);
    impl Visit<'_> for Search {
        fn visit_type(&mut self, ty: &Type) {
            let message = match ty {
                Type::Ptr(_) => Some("device code has no raw pointers: use a slice, `&[T]` or `&mut [T]`".into()),
                Type::TraitObject(_) => {
                    Some("device code has no trait objects: use a type parameter with a #[device] trait, or an enum and `match`".into())
                }
                Type::BareFn(_) => {
                    Some("device code has no function pointers: take an `impl Fn(..)`, which may be a closure or a #[device] function".into())
                }
                Type::ImplTrait(opaque) if is_closure(opaque) => Some(NO_KEPT_CLOSURES.into()),
                Type::ImplTrait(_) => Some(format!(
                    "device code has no `{}` here: name the type, or a type parameter as in `<T: Float>`",
                    snippet(ty)
                )),
                Type::Slice(slice) if holds_a_reference(&slice.elem) => Some(
                    "a slice cannot hold slices or references: use one flat slice, whose row `r` is \
                     `&rows[r * cols..][..cols]`, or a parameter for each"
                        .into(),
                ),
                Type::Never(_) => Some("device code has no `!` type: leave the return type out".into()),
                Type::Path(path) => path.path.segments.last().and_then(|last| refusal_of_name(&last.ident.to_string())),
                _ => None,
            };
            match message {
                Some(message) => drop(self.0.get_or_insert(syn::Error::new_spanned(ty, message))),
                None => syn::visit::visit_type(self, ty),
            }
        }

        fn visit_expr(&mut self, _length: &syn::Expr) {}
    }
    let mut search = Search(None);
    search.visit_type(ty);
    search.0
}

/// The first refused type in `function::<..>(..)` or `.method::<..>(..)`.
pub fn refusal_in_arguments(call: &syn::Expr) -> Option<syn::Error> {
    let list = match call {
        syn::Expr::MethodCall(call) => call.turbofish.as_ref()?,
        syn::Expr::Call(call) => {
            let syn::Expr::Path(path) = &*call.func else { return None };
            let syn::PathArguments::AngleBracketed(list) = &path.path.segments.last()?.arguments else { return None };
            list
        }
        _ => return None,
    };
    list.args.iter().find_map(|argument| if let syn::GenericArgument::Type(ty) = argument { refusal(ty) } else { None })
}
