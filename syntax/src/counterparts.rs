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

/// The associated functions that make a value of one of those types, each with the number of its parameters.
const CONSTRUCTORS: [(&str, usize); 8] =
    [("from_bits", 1), ("from_f32", 1), ("cis", 1), ("from_polar", 2), ("i", 0), ("new", 2), ("one", 0), ("zero", 0)];

/// Whether a method of this name may have a counterpart.
pub fn may_be_method(name: &str) -> bool {
    OF_EIGHT_BIT_FLOATS.contains(&name) || OF_COMPLEX_NUMBERS.contains(&name)
}

/// Whether an associated function with this name and this many parameters may have a counterpart.
pub fn may_be_constructor(name: &str, parameters: usize) -> bool {
    CONSTRUCTORS.contains(&(name, parameters))
}
