//! Types as lowering sees them, and their values as lists of words.

use super::Use;
use crate::compile::input::RustType;
use crate::compile::ir::Type;
use std::panic::Location;

/// A type whose values can be copied to and from a GPU, bit for bit.
///
/// It is implemented for `bool`, integers up to 64 bits, floats, and arrays of such types. Derive it for a `#[repr(C)]`
/// struct of such types, or for a fieldless enum with an integer `repr` and a variant 0. Only the
/// [derive](derive@crate::DeviceCopy) implements it for your own types: what it requires is not part of the API.
///
/// # Safety
///
/// All zeros must be a valid value, and the type must have the layout that it describes. The derive checks both.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in GPU memory or passed to a kernel",
    label = "not `DeviceCopy`",
    note = "use a number, a `bool`, an array of these, or a `#[repr(C)]` struct with `#[derive(DeviceCopy)]`",
    note = "for a type of another crate, copy its fields to such a struct of your own, or to an array"
)]
pub unsafe trait DeviceCopy:
    Described<Itself = Self, Shown = Self, Viewed = Self> + Copy + Send + Sync + 'static
{
    #[doc(hidden)]
    fn layout() -> Type;
}

/// A type that device code can hold: a [`DeviceCopy`] type, or a tuple, an `Option`, an array or a reference of such.
///
/// `#[derive(DeviceCopy)]` implements it, and so does `#[device]` on a struct or an enum. It is named only in errors.
///
/// # Safety
///
/// The CUDA C is made from what the hidden items say of the type, so that must be true. They are not part of the API.
#[diagnostic::on_unimplemented(
    message = "device code cannot hold a `{Self}`",
    label = "not a type for the GPU",
    note = "it can hold numbers up to 64 bits, `bool`, arrays, tuples, `Option`, `Result`, slices, and structs and enums with `#[derive(DeviceCopy)]` or #[device]",
    note = "for a type of another crate, copy its fields to such a struct of your own, or to an array"
)]
pub unsafe trait Described: Sized {
    /// Another name for this type, which rustc refuses if the type lacks this trait.
    #[doc(hidden)]
    type Itself;
    /// This type without references, which prints and compares alike.
    #[doc(hidden)]
    type Shown;
    /// This type with a view for each slice.
    #[doc(hidden)]
    type Viewed;

    #[doc(hidden)]
    const FORM: Form = Form::Other;
    /// Whether the type is or holds a struct or an enum, which may have a `PartialEq` or a `Clone` of its own.
    #[doc(hidden)]
    const HOLDS_NAMED: bool = matches!(Self::FORM, Form::Named);
    /// Whether the type is a struct whose operators are no device code, and so tell the simulator of no accesses.
    #[doc(hidden)]
    const HAS_PLAIN_OPERATORS: bool = false;

    #[doc(hidden)]
    fn ty() -> RustType;

    /// Appends the word of each scalar, in order of declaration.
    #[doc(hidden)]
    fn write(&self, words: &mut Vec<u64>);

    /// How many bytes of the value `write` would read.
    #[doc(hidden)]
    fn bytes(&self) -> usize {
        size_of::<Self>()
    }

    /// Tells the simulator that what the value's references lead to is put to this use.
    #[doc(hidden)]
    #[inline(always)]
    fn note_referents(&self, _: Use, _at: &'static Location<'static>) {}

    #[doc(hidden)]
    fn read(words: &mut Words) -> Self::Shown;

    /// Some value, for calling a function that only describes itself.
    #[doc(hidden)]
    fn blank() -> Self;
}

/// What kind of value a type has. All but `Other` are data: they can lie in a buffer, and all zeros is a valid value.
#[derive(Clone, Copy)]
pub enum Form {
    /// A number or a `bool`.
    Scalar,
    /// A struct or an enum.
    Named,
    /// An array of data.
    Array,
    Other,
}

impl Form {
    pub(crate) const fn is_data(self) -> bool {
        !matches!(self, Self::Other)
    }
}

/// A reader of the words that make up values. Reading past the end gives 0.
pub struct Words<'a>(std::slice::Iter<'a, u64>);

impl<'a> Words<'a> {
    pub fn new(given: &'a [u64]) -> Self {
        Self(given.iter())
    }

    pub fn word(&mut self) -> u64 {
        self.0.next().copied().unwrap_or(0)
    }

    /// Reads an enum. A word that names no variant reads as variant 0.
    pub fn variant<T: Described, const N: usize>(&mut self, variants: [T; N]) -> T {
        let position = |wanted: u64| variants.iter().position(|variant| words_of(variant) == [wanted]);
        let chosen = position(self.word()).or_else(|| position(0)).unwrap_or(0);
        variants.into_iter().nth(chosen).expect("the derive checks that there is a variant")
    }
}

pub fn words_of<T: Described>(value: &T) -> Vec<u64> {
    let mut words = Vec::new();
    value.write(&mut words);
    words
}
