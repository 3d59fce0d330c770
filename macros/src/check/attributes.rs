//! The rules for attributes.

use crate::errors::{Errors, snippet};

/// The message for a misplaced attribute: where one of ours belongs, or what to write instead of one of CUDA's.
fn advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "unroll" => "#[unroll] goes on a `for` loop",
        "specialize" => "#[specialize] goes on a parameter, whose value the host knows",
        "constant" => "#[constant] goes on a `static`, or on a kernel's slice parameter",
        "shared" => "there is no #[shared]: write `let mut tile = shared::array::<T>(len);`",
        _ => return None,
    })
}

/// Reports and removes the attributes that cannot go on a function, such as a second `#[kernel]` or `#[device]`.
pub fn on_function(attributes: &mut Vec<syn::Attribute>, errors: &mut Errors) {
    attributes.retain(|attribute| {
        let name = attribute.path().get_ident().map(ToString::to_string).unwrap_or_default();
        let message = match name.as_str() {
            "kernel" | "device" => Some(
                "a function takes one #[kernel] or one #[device], not both: move the body to a #[device] function, and \
                 call that from the kernel",
            ),
            other => advice(other),
        };
        message.inspect(|message| errors.add(attribute, message)).is_none()
    });
    attributes.iter_mut().for_each(|attribute| attribute.style = syn::AttrStyle::Outer);
}

pub fn is_lint_or_doc(attribute: &syn::Attribute) -> bool {
    let is_for_a_tool = attribute.path().segments.first().is_some_and(|first| first.ident == "rustfmt");
    is_for_a_tool
        || ["allow", "expect", "warn", "deny", "forbid", "doc"].iter().any(|name| attribute.path().is_ident(name))
}

/// Refuses each attribute in a body, such as `#[cfg(test)]`, except lints, docs, rustfmt's, and `#[unroll]` on a `for`.
pub fn in_body<'a>(attributes: impl IntoIterator<Item = &'a syn::Attribute>, is_on_for: bool, errors: &mut Errors) {
    for attribute in attributes.into_iter().filter(|attribute| !is_lint_or_doc(attribute)) {
        let message = match snippet(attribute.path()).as_str() {
            "unroll" if is_on_for && matches!(attribute.meta, syn::Meta::Path(_)) => continue,
            "unroll" if is_on_for => "#[unroll] takes no arguments".into(),
            "cfg" | "cfg_attr" => "#[cfg] is not supported inside device code: write `if cfg!(..)`".into(),
            name => advice(name).map(String::from).unwrap_or_else(|| {
                format!("unknown attribute #[{name}]: inside device code there is only #[unroll], on a `for` loop")
            }),
        };
        errors.add(attribute, message);
    }
}
