//! The rules for items and patterns in a body. A rule's comment is an input that the rule refuses. Unlike a refused
//! expression, the item or pattern stays in the body, and its `compile_error!` is emitted outside the function.

use crate::parse::unfold::bare;
use syn::{Error, Expr, Item, Lit, Pat};

pub const PATTERN_RULES: [fn(&Pat) -> Option<Error>; 3] = [unsupported_pattern, ref_mut, text_in_pattern];

/// `if c { fn helper() {} }`. The code that fills the holes is outside the body, so it needs copies of an inner block's
/// items. Only a `const` or a `use` means the same when copied.
pub fn item_in_inner_block(item: &Item) -> Option<Error> {
    let message = "an inner block can hold only `const` and `use` items: move this one further out";
    (!matches!(item, Item::Const(_) | Item::Use(_))).then(|| Error::new_spanned(item, message))
}

/// `let pair!() = p;`
fn unsupported_pattern(pattern: &Pat) -> Option<Error> {
    matches!(pattern, Pat::Const(_) | Pat::Macro(_) | Pat::Verbatim(_))
        .then(|| Error::new_spanned(pattern, "this kind of pattern is not supported in device code"))
}

/// `let ref mut first = x[0];`
fn ref_mut(pattern: &Pat) -> Option<Error> {
    let message = "`ref mut` is not supported in device code: match on `&mut value` instead";
    matches!(pattern, Pat::Ident(syn::PatIdent { by_ref: Some(_), mutability: Some(_), .. }))
        .then(|| Error::new_spanned(pattern, message))
}

/// `match c { 'a'..='z' => 1, _ => 0 }`
fn text_in_pattern(pattern: &Pat) -> Option<Error> {
    let literals = match pattern {
        Pat::Lit(literal) => vec![&literal.lit],
        Pat::Range(range) => range.start.iter().chain(&range.end).filter_map(|end| as_literal(end)).collect(),
        _ => return None,
    };
    let is_text = |literal: &&Lit| !matches!(literal, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_));
    let error = |literal| Error::new_spanned(literal, "device code has no text: match on a byte, as in `b'a'`");
    literals.into_iter().filter(is_text).map(error).reduce(|mut first, second| {
        first.combine(second);
        first
    })
}

fn as_literal(expr: &Expr) -> Option<&Lit> {
    if let Expr::Lit(literal) = bare(expr) { Some(&literal.lit) } else { None }
}
