//! The standard traits that a `#[device] impl` can be of. Their methods must keep their signatures, so they carry no
//! marker, and the macros and the runtime know each trait by a number.

/// The traits, each at the position that is its number. The operators of `core::ops` come first.
pub const STANDARD_TRAITS: [&str; 28] = [
    "Add",
    "Sub",
    "Mul",
    "Div",
    "Rem",
    "BitAnd",
    "BitOr",
    "BitXor",
    "Shl",
    "Shr",
    "AddAssign",
    "SubAssign",
    "MulAssign",
    "DivAssign",
    "RemAssign",
    "BitAndAssign",
    "BitOrAssign",
    "BitXorAssign",
    "ShlAssign",
    "ShrAssign",
    "Neg",
    "Not",
    "PartialEq",
    "PartialOrd",
    "Index",
    "IndexMut",
    "Default",
    "From",
];

/// The number of `PartialEq`, which is the first after those of the operators.
pub const PARTIAL_EQ: usize = 22;
/// The number of `PartialOrd`.
pub const PARTIAL_ORD: usize = 23;
/// The number of `Index`.
pub const INDEX: usize = 24;
/// The number of `IndexMut`.
pub const INDEX_MUT: usize = 25;
/// The number of `Default`.
pub const DEFAULT: usize = 26;
/// The number of `From`.
pub const FROM: usize = 27;
