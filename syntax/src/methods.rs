//! The one table of what built-in methods do, by name. A method that does none of these things needs only its name
//! here.

use Property::*;
use std::collections::HashMap;
use std::sync::LazyLock;

/// Something that the macros or lowering must know of a method.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    /// The method takes `&mut self`.
    Writes,
    /// The method takes `&self`, on slices and on any other receiver that has it, such as an `Option`.
    Looks,
    /// The method takes `&self` of a slice or a number. `Looks`, `Lends` and `Measures` imply this, so their rows omit
    /// it.
    Borrows,
    /// Ranges have the method too, and it takes `&self` there.
    OfRanges,
    /// The method belongs to `ExactSizeIterator`.
    Counts,
    /// The method belongs to `Ord`, and takes `self`.
    Orders,
    /// The method belongs to a trait that any type may have, and takes `&self`.
    OfAnyType,
    /// The method takes its receiver exactly as given, so lookup tries no other type, and no trait's method can come
    /// first.
    TakesAsGiven,
    /// The result may refer into the receiver.
    Lends,
    /// The method makes an iterator from a value that is no iterator.
    Iterates,
    /// On an iterator, the method gives an iterator.
    Adapts,
    /// On an iterator, the method may stop before it has consumed all items.
    StopsEarly,
    /// The last argument is a closure.
    TakesClosure,
    /// The method gives a constant when it is given constants, so a size may use it.
    Folds,
    /// The result depends only on the receiver's shape.
    Measures,
    /// The result is a slice whose length follows from the receiver's shape.
    KeepsShape,
    /// The method reads what the references in its receiver and its arguments refer to.
    Compares,
    /// The method reads the whole of a receiver that is an array.
    ReadsArray,
    /// The method reads what the references in its receiver refer to.
    ReadsReferents,
    /// Lowering cannot tell the type of the result from the arguments.
    NeedsResultType,
    /// On a plain array that may be in memory that threads share, the runtime's form of the method replaces the
    /// standard library's, so that the simulator sees its accesses.
    Watched,
    /// On a plain array, the runtime's form of the method always replaces the standard library's, since an argument may
    /// be a view.
    TakesViews,
    /// The method is device code in the runtime's `library.rs`, so its result carries a marker, as a `#[device]`
    /// function's does.
    InDeviceCode,
}

/// Adaptors that device code lacks have rows too, so that the rest of a chain that uses one gives no more errors.
const ROWS: &[(&str, &[Property])] = &[
    // Slices and arrays.
    ("len", &[Looks, Measures, Counts]),
    ("is_empty", &[Looks, Measures, OfRanges]),
    ("shape", &[Measures]),
    ("flat", &[Lends, KeepsShape]),
    ("flat_mut", &[Writes, Lends, KeepsShape]),
    ("row", &[Lends, KeepsShape]),
    ("row_mut", &[Writes, Lends, KeepsShape]),
    ("get", &[Lends]),
    ("get_mut", &[Writes, Lends]),
    ("first", &[Lends]),
    ("first_mut", &[Writes, Lends]),
    ("last", &[Lends]),
    ("last_mut", &[Writes, Lends]),
    ("split_first", &[Lends, InDeviceCode]),
    ("split_first_mut", &[Writes, Lends, InDeviceCode]),
    ("split_at", &[Lends, Watched]),
    ("split_at_mut", &[Writes, Lends, Watched]),
    ("contains", &[Looks, Compares, Watched, OfRanges]),
    ("partition_point", &[Borrows, TakesClosure]),
    ("load", &[Borrows, NeedsResultType]),
    ("store", &[Writes]),
    ("fill", &[Writes, Watched]),
    ("swap", &[Writes, Watched]),
    ("reverse", &[Writes, Watched]),
    ("copy_from_slice", &[Writes, TakesViews]),
    ("iter", &[Lends, Iterates]),
    ("iter_mut", &[Writes, Lends, Iterates]),
    ("into_iter", &[Lends, Iterates, TakesAsGiven]),
    ("windows", &[Lends, Iterates, Watched]),
    ("chunks", &[Lends, Iterates, Watched]),
    ("chunks_mut", &[Writes, Lends, Iterates, Watched]),
    ("chunks_exact", &[Lends, Iterates, Watched]),
    ("chunks_exact_mut", &[Writes, Lends, Iterates, Watched]),
    // Adaptors of iterators. Some are methods of arrays or of `Option` too.
    ("clone", &[Looks, Lends, Adapts, ReadsArray, OfAnyType]),
    ("copied", &[Adapts, ReadsReferents]),
    ("cloned", &[Adapts, ReadsReferents]),
    ("zip", &[Adapts]),
    ("enumerate", &[Adapts]),
    ("rev", &[Adapts]),
    ("step_by", &[Adapts]),
    ("skip", &[Adapts]),
    ("take", &[Adapts, TakesAsGiven]),
    ("map", &[Adapts, TakesClosure, ReadsArray]),
    ("filter", &[Adapts, TakesClosure]),
    ("filter_map", &[Adapts, TakesClosure]),
    ("take_while", &[Adapts, TakesClosure]),
    ("skip_while", &[Adapts, TakesClosure]),
    ("chain", &[Adapts]),
    ("cycle", &[Adapts]),
    ("flat_map", &[Adapts]),
    ("flatten", &[Adapts]),
    ("inspect", &[Adapts]),
    ("map_while", &[Adapts]),
    ("peekable", &[Adapts]),
    ("scan", &[Adapts]),
    // Methods that consume an iterator.
    ("for_each", &[TakesClosure]),
    ("fold", &[TakesClosure]),
    ("reduce", &[TakesClosure]),
    ("min_by", &[TakesClosure]),
    ("max_by", &[TakesClosure]),
    ("min_by_key", &[TakesClosure]),
    ("max_by_key", &[TakesClosure]),
    ("any", &[TakesClosure, StopsEarly]),
    ("all", &[TakesClosure, StopsEarly]),
    ("find", &[TakesClosure, StopsEarly]),
    ("position", &[TakesClosure, StopsEarly]),
    ("nth", &[StopsEarly]),
    // `Option` and `Ordering`.
    ("is_some", &[Looks]),
    ("is_none", &[Looks]),
    ("map_or", &[TakesClosure]),
    ("and_then", &[TakesClosure]),
    ("unwrap_or_default", &[NeedsResultType]),
    ("then_with", &[TakesClosure]),
    // Numbers.
    ("into", &[TakesAsGiven]),
    ("try_into", &[TakesAsGiven]),
    ("cmp", &[Looks, Compares, ReadsReferents, OfAnyType]),
    ("partial_cmp", &[Looks, Compares, ReadsReferents, OfAnyType]),
    ("total_cmp", &[Borrows, Compares, ReadsReferents]),
    ("clamp", &[Compares, ReadsReferents, Orders]),
    ("min", &[Folds, Compares, ReadsReferents, Orders]),
    ("max", &[Folds, Compares, ReadsReferents, Orders]),
    ("pow", &[Folds]),
    ("div_ceil", &[Folds]),
    ("next_power_of_two", &[Folds]),
];

/// The built-ins without a row. A test in the runtime compares this list with the methods that lowering knows.
const WITHOUT_PROPERTIES: &str = "\
    abs abs_diff acos acosh asin asinh atan atan2 atanh cast_signed cast_unsigned cbrt ceil copysign cos cosh count \
    count_ones count_zeros default div_euclid exp exp2 exp_m1 expect floor fract from from_be from_be_bytes \
    from_bits from_f32 from_f32_const from_f64 from_i32 from_i64 from_le from_le_bytes from_ne_bytes from_u32 \
    from_u64 from_usize hypot ilog ilog10 ilog2 is_eq is_finite is_ge is_gt is_infinite is_le is_lt is_multiple_of \
    is_nan is_ne is_negative is_none_or is_normal is_positive is_power_of_two is_sign_negative is_sign_positive \
    is_some_and is_subnormal isqrt leading_ones leading_zeros ln ln_1p log log10 log2 midpoint mul_add next_down \
    next_multiple_of next_up or powf powi product recip rem_euclid reverse_bits rotate_left rotate_right round \
    round_ties_even signum sin sin_cos sinh sqrt sum swap_bytes tan tanh then then_some to_be to_be_bytes to_bits \
    to_degrees to_f32 to_f32_const to_f64 to_f64_const to_i32 to_i64 to_le to_le_bytes to_ne_bytes to_radians to_u32 \
    to_u64 to_usize trailing_ones trailing_zeros trunc unbounded_shl unbounded_shr unsigned_abs unwrap unwrap_or \
    unwrap_or_else";

/// Each of these starts the names of a family of integer methods.
const OVERFLOW_MODES: [&str; 5] = ["wrapping_", "saturating_", "overflowing_", "strict_", "checked_"];

static BY_NAME: LazyLock<HashMap<&str, &[Property]>> = LazyLock::new(|| {
    let plain = WITHOUT_PROPERTIES.split_whitespace().map(|name| (name, &[][..]));
    plain.chain(ROWS.iter().copied()).collect()
});

/// Whether `name` may be that of a built-in method or number function. It is true for all of them, and for few others.
pub fn may_be_built_in(name: &str) -> bool {
    BY_NAME.contains_key(name) || OVERFLOW_MODES.iter().any(|mode| name.starts_with(mode))
}

/// What the built-in method of some name does.
#[derive(Clone, Copy, Debug)]
pub struct Properties(&'static [Property]);

impl Properties {
    /// A user's method whose name ends in `_mut` is taken to be like the standard library's.
    pub fn of(name: &str) -> Self {
        let otherwise: &[Property] = if name.ends_with("_mut") { &[Writes, Lends] } else { &[] };
        Self(BY_NAME.get(name).copied().unwrap_or(otherwise))
    }

    /// Whether the method has this property.
    pub fn has(self, property: Property) -> bool {
        self.0.contains(&property)
    }
}
