//! The rules that need the facts of a value; all others are in `check/`. A rule's comment is an input that the rule
//! refuses.

use super::constness::Constness;
use super::facts::{Facts, Variables};
use super::place::Place;
use crate::errors::snippet;
use crate::resolve::Resolution;
use crate::types;
use syn::Expr;
use syn::visit::Visit;
use syntax::LocalId;

/// `x.rsqrt()`. Without this rule, rustc would suggest an unrelated method with a similar name.
pub fn method_of_cuda(name: &str, receiver: &Facts) -> Option<String> {
    match name {
        "rsqrt" | "erf" | "erfc" | "erfinv" | "lgamma" | "tgamma" if receiver.plain => {
            Some(format!("Rust has no method `{name}`: write `warpsmith::math::{name}(x)`"))
        }
        "normcdf" if receiver.plain => {
            Some("Rust has no method `normcdf`: write `0.5 * warpsmith::math::erfc(-x / SQRT_2)`".into())
        }
        _ if name.starts_with("atomic_") && receiver.takes_index_list => {
            Some(format!("an atomic takes one index: call `{name}` on `.row_mut(r)` or `.flat_mut()`"))
        }
        _ => None,
    }
}

/// `tile[i][j]`, where `tile` is a shared array of two dimensions.
pub fn index_by_index(place: &Place) -> Option<String> {
    (place.root_facts.takes_index_list && place.steps == 1 && place.indices.len() == 1).then(|| {
        let name = snippet(place.root);
        format!("an array of several dimensions takes its indices as one list: write `{name}[[i, j]]`")
    })
}

/// `TABLE[0] = 1`, where `TABLE` is a `#[constant] static`.
pub fn write_to_constant_memory(place: &Place, names: &Resolution) -> Option<String> {
    let is_copy = names.mention(place.root).is_some() && place.steps == 0;
    (place.root_facts.in_constant_memory && !is_copy).then(|| {
        let name = snippet(place.root);
        format!(
            "device code cannot write to `{name}`: it is constant memory, which only the host sets\n\
             help: to write results, take a `&mut [T]` parameter; to change a copy, write `let mut copy = ..`"
        )
    })
}

/// `let row: [f32; n] = ..`, where `n` is a variable.
pub fn variable_in_array_type(ty: &syn::Type, names: &Resolution, variables: &Variables) -> Option<syn::Error> {
    let syn::Type::Array(array) = types::bare(ty) else { return None };
    variable_in_plain_length(&array.len, names, variables)
        .or_else(|| variable_in_array_type(&array.elem, names, variables))
}

/// `[0.0; n]`, where `n` is a variable.
pub fn variable_in_plain_length(length: &Expr, names: &Resolution, variables: &Variables) -> Option<syn::Error> {
    struct Search<'a> {
        names: &'a Resolution<'a>,
        first: Option<LocalId>,
    }
    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            self.first = self.first.or(self.names.named_by(expr));
            syn::visit::visit_expr(self, expr);
        }
    }
    let mut search = Search { names, first: None };
    search.visit_expr(length);
    let id = search.first?;
    let (name, text) = (names.variable(id).name, snippet(length));
    let message = match variables.facts(id).constness {
        Constness::RunTime(origin) => format!(
            "the length of a plain array must be a constant, but {}\n\
             help: write `local::dynamic_array::<T>({text})`, or `local::array::<T>({text})` with the parameter \
             `#[specialize] {}`",
            origin.explanation(),
            origin.parameter_to_specialize().0
        ),
        Constness::Constant(_) => format!(
            "the length of a plain array must be a constant of Rust's, but `{name}` is a variable\n\
             help: write `local::array::<T>({text})`, which also takes a `let` or a #[specialize] parameter"
        ),
    };
    Some(syn::Error::new_spanned(length, message))
}
