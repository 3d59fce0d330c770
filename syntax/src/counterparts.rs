//! The names of the plain functions for which the runtime has a *counterpart*: device code or a built-in that a GPU
//! runs in the function's place.

/// The methods of `f8e4m3` and `f8e5m2`.
pub const OF_EIGHT_BIT_FLOATS: &[&str] = &["to_bits", "to_f32"];

/// The methods of `num_complex::Complex`.
#[rustfmt::skip]
pub const OF_COMPLEX_NUMBERS: &[&str] = &[
    "arg", "conj", "cos", "cosh", "exp", "inv", "is_finite", "is_infinite", "is_nan", "l1_norm", "ln", "norm",
    "norm_sqr", "powc", "powf", "powi", "powu", "scale", "sin", "sinh", "sqrt", "tan", "tanh", "to_polar", "unscale",
];

/// Those of the methods that take `&self`. The others take `self`.
const BORROWING: [&str; 8] = ["conj", "inv", "l1_norm", "norm_sqr", "powi", "powu", "scale", "unscale"];

/// Those of the methods that take one argument. The others take none.
const WITH_AN_ARGUMENT: [&str; 6] = ["powc", "powf", "powi", "powu", "scale", "unscale"];

/// The associated functions that make a value of one of those types, each with the number of its parameters.
const CONSTRUCTORS: [(&str, usize); 8] =
    [("from_bits", 1), ("from_f32", 1), ("cis", 1), ("from_polar", 2), ("i", 0), ("new", 2), ("one", 0), ("zero", 0)];

/// Whether a method with this name and this many arguments may have a counterpart.
pub fn may_be_method(name: &str, arguments: usize) -> bool {
    let is_named = OF_EIGHT_BIT_FLOATS.contains(&name) || OF_COMPLEX_NUMBERS.contains(&name);
    is_named && arguments == usize::from(WITH_AN_ARGUMENT.contains(&name))
}

/// Whether the method of this name that has a counterpart takes `&self`.
pub fn borrows_receiver(name: &str) -> bool {
    BORROWING.contains(&name)
}

/// Whether an associated function with this name and this many parameters may have a counterpart.
pub fn may_be_constructor(name: &str, parameters: usize) -> bool {
    CONSTRUCTORS.contains(&(name, parameters))
}
