//! What to say of an attribute that stands in the wrong place.

use crate::errors::Errors;

/// Where one of ours belongs, or what stands for one of CUDA's.
pub fn advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "unroll" => "#[unroll] goes on a `for` loop",
        "specialize" => "#[specialize] goes on a parameter, whose value the host knows",
        "constant" => "#[constant] goes on a `static`, or on a kernel's slice parameter",
        "shared" => "there is no #[shared]: write `let mut tile = shared::array::<T>(len);`",
        _ => return None,
    })
}

/// Reports and removes those that cannot stand on a function, beside the one that is being expanded.
pub fn check_on_function(attributes: &mut Vec<syn::Attribute>, errors: &mut Errors) {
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
