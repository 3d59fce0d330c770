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
    /// A user's `const fn` may have the method's name. Where a size calls the method on a constant of unknown type,
    /// rustc makes the call.
    MayBeConstFn,
    /// The built-in is no `const fn` in every Rust that warpsmith supports, and cannot panic.
    IsNoConstFn,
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
    /// Rust's arrays lack the method, so a plain array gets it from a trait of the runtime.
    NotOfRustArrays,
    /// The method's result carries a marker, as a `#[device]` function's does.
    HasMarker,
    /// The method makes a view or a cast, or only views have it. The macros assume as little of a call by this name as of
    /// a user's method.
    OfViews,
    /// The method takes a view by value.
    MovesView,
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
    ("split_first", &[Lends, HasMarker]),
    ("split_first_mut", &[Writes, Lends, HasMarker]),
    ("split_at", &[Lends, Watched]),
    ("split_at_mut", &[Writes, Lends, Watched]),
    ("contains", &[Looks, Compares, Watched, OfRanges]),
    ("partition_point", &[Borrows, TakesClosure]),
    ("load", &[Borrows, NeedsResultType, NotOfRustArrays]),
    ("store", &[Writes, NotOfRustArrays]),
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
    // Views and casts.
    ("view", &[Lends, OfViews, HasMarker]),
    ("view_mut", &[Writes, Lends, OfViews, HasMarker]),
    ("view_strided", &[Lends, OfViews, HasMarker]),
    ("view_strided_mut", &[Writes, Lends, OfViews, HasMarker]),
    ("cast", &[Lends, OfViews, HasMarker]),
    ("cast_mut", &[Writes, Lends, OfViews, HasMarker]),
    ("strides", &[Borrows, OfViews]),
    ("at", &[Lends, OfViews, NeedsResultType]),
    ("at_mut", &[Writes, Lends, OfViews, NeedsResultType]),
    ("as_view", &[Lends, OfViews, NeedsResultType]),
    ("reborrow", &[Writes, Lends, OfViews, NeedsResultType]),
    ("narrow", &[MovesView, OfViews, NeedsResultType]),
    ("permuted", &[MovesView, OfViews, NeedsResultType]),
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
    // `Option`, `Result` and `Ordering`.
    ("is_ok", &[Looks]),
    ("is_err", &[Looks]),
    ("map_err", &[TakesClosure, NeedsResultType]),
    ("ok_or", &[NeedsResultType]),
    ("is_some", &[Looks]),
    ("is_none", &[Looks]),
    ("map_or", &[TakesClosure]),
    ("and_then", &[TakesClosure]),
    ("unwrap_or_default", &[NeedsResultType]),
    ("then_with", &[TakesClosure]),
    // Numbers.
    ("into", &[Folds, TakesAsGiven]),
    ("try_into", &[TakesAsGiven]),
    ("cmp", &[Looks, Compares, ReadsReferents, OfAnyType]),
    ("partial_cmp", &[Looks, Compares, ReadsReferents, OfAnyType]),
    ("total_cmp", &[Borrows, Compares, ReadsReferents]),
    ("clamp", &[Folds, Compares, ReadsReferents, Orders]),
    ("min", &[Folds, Compares, ReadsReferents, Orders]),
    ("max", &[Folds, Compares, ReadsReferents, Orders]),
    ("pow", &[Folds]),
    ("div_ceil", &[Folds]),
    ("next_power_of_two", &[Folds]),
];

/// The number methods without a row. A test in the runtime compares these lists with the methods that lowering knows.
const OF_NUMBERS: &str = "\
    abs abs_diff cast_signed cast_unsigned copysign count_ones count_zeros div_euclid from from_be from_be_bytes \
    from_bits from_f32 from_f32_const from_f64 from_i32 from_i64 from_le from_le_bytes from_ne_bytes from_u32 \
    from_u64 from_usize ilog ilog10 ilog2 is_finite is_infinite is_multiple_of is_nan is_negative is_normal \
    is_positive is_power_of_two is_sign_negative is_sign_positive is_subnormal isqrt leading_ones leading_zeros \
    midpoint next_down next_multiple_of next_up recip rem_euclid reverse_bits rotate_left rotate_right signum \
    swap_bytes to_be to_be_bytes to_bits to_degrees to_f32_const to_f64_const to_le to_le_bytes to_ne_bytes \
    to_radians trailing_ones trailing_zeros unbounded_shl unbounded_shr unsigned_abs";
const NUMBER_METHOD: &[Property] = &[Folds, MayBeConstFn];

/// More number methods, which have the property [`IsNoConstFn`].
const OF_NUMBERS_NOT_CONST: &str = "\
    acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh exp exp2 exp_m1 floor fract hypot ln ln_1p log log10 \
    log2 mul_add powf powi round round_ties_even sin sin_cos sinh sqrt tan tanh to_f32 to_f64 to_i32 to_i64 to_u32 \
    to_u64 to_usize trunc";

/// The other built-ins without a row.
const WITHOUT_PROPERTIES: &str = "\
    count default err expect is_eq is_ge is_gt is_le is_lt is_ne is_none_or is_some_and ok or product sum then then_some \
    unwrap unwrap_or unwrap_or_else";

/// Each of these starts the names of a family of integer methods.
const OVERFLOW_MODES: [&str; 5] = ["wrapping_", "saturating_", "overflowing_", "strict_", "checked_"];

static BY_NAME: LazyLock<HashMap<&str, &[Property]>> = LazyLock::new(|| {
    let lists: [(_, &[Property]); 3] = [
        (OF_NUMBERS, NUMBER_METHOD),
        (OF_NUMBERS_NOT_CONST, &[Folds, MayBeConstFn, IsNoConstFn]),
        (WITHOUT_PROPERTIES, &[]),
    ];
    let listed = lists.into_iter().flat_map(|(names, all)| names.split_whitespace().map(move |name| (name, all)));
    listed.chain(ROWS.iter().copied()).collect()
});

/// Whether `name` may be that of a built-in method or number function. It is true for all of them, and for few others.
pub fn may_be_built_in(name: &str) -> bool {
    of_built_in(name).is_some()
}

fn of_built_in(name: &str) -> Option<&'static [Property]> {
    let has_mode = || OVERFLOW_MODES.iter().any(|mode| name.starts_with(mode));
    BY_NAME.get(name).copied().or_else(|| (has_mode() && !name.ends_with("_mut")).then_some(NUMBER_METHOD))
}

/// What the built-in method of some name does.
#[derive(Clone, Copy, Debug)]
pub struct Properties(&'static [Property]);

impl Properties {
    /// A user's method whose name ends in `_mut` is taken to be like the standard library's.
    pub fn of(name: &str) -> Self {
        let otherwise: &[Property] = if name.ends_with("_mut") { &[Writes, Lends] } else { &[] };
        Self(of_built_in(name).unwrap_or(otherwise))
    }

    /// Whether the method has this property.
    pub fn has(self, property: Property) -> bool {
        self.0.contains(&property)
    }
}

/// Whether a number or a `bool` may have a built-in method or function of this name.
pub fn may_be_of_numbers(name: &str) -> bool {
    let method = Properties::of(name);
    let is_listed = matches!(name, "default" | "try_from" | "try_into" | "total_cmp" | "then" | "then_some");
    is_listed || method.has(Folds) || method.has(OfAnyType)
}
