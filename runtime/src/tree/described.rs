//! Types as lowering sees them, and their values as lists of words.

use crate::ir::{Scalar, StructKind, Type};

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
    note = "use a number, a `bool`, an array of these, or a `#[repr(C)]` struct with `#[derive(DeviceCopy)]`"
)]
pub unsafe trait DeviceCopy: Described<Erased = Self, Shown = Self> + Copy + Send + Sync + 'static {
    #[doc(hidden)]
    fn layout() -> Type;
}

/// The type of a value in device code.
#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Data(Type),
    Tuple(Vec<Ty>),
    Option(Box<Ty>),
    Array(Box<Ty>, usize),
    Range(Box<Ty>),
    Ref {
        mutable: bool,
        to: Box<Ty>,
    },
    /// A slice, or a local or shared array of `rank` dimensions.
    View {
        element: Box<Ty>,
        rank: usize,
    },
}

impl Ty {
    /// The layout in an array, if the type holds no references.
    pub fn stored(&self) -> Option<Type> {
        Some(match self {
            Self::Data(ty) => ty.clone(),
            Self::Array(element, len) => element.stored()?.array(*len),
            Self::Tuple(parts) => tuple_layout(parts.iter().map(Self::stored).collect::<Option<_>>()?),
            Self::Option(payload) => option_layout(payload.stored()?),
            Self::Range(_) | Self::Ref { .. } | Self::View { .. } => return None,
        })
    }
}

pub fn tuple_layout(parts: Vec<Type>) -> Type {
    let fields = parts.into_iter().enumerate().map(|(position, ty)| (position.to_string(), ty));
    Type::structure("tuple", StructKind::Tuple, fields.collect(), 1)
}

pub fn option_layout(payload: Type) -> Type {
    let fields = vec![("is_some".into(), Scalar::Bool.into()), ("value".into(), payload)];
    Type::structure("Option", StructKind::Option, fields, 1)
}

/// A type that device code can hold: a [`DeviceCopy`] type, or a tuple, an `Option`, an array or a reference of such.
///
/// `#[derive(DeviceCopy)]` implements it. It is named only in errors.
#[diagnostic::on_unimplemented(
    message = "device code cannot hold a `{Self}`",
    label = "not a type for the GPU",
    note = "it can hold numbers up to 64 bits, `bool`, arrays, tuples, `Option`, slices, and structs and enums with `#[derive(DeviceCopy)]`"
)]
pub trait Described: Sized {
    /// This type with `'static` for every lifetime.
    #[doc(hidden)]
    type Erased: Described + 'static;
    /// This type without references, which prints and compares alike.
    #[doc(hidden)]
    type Shown: 'static;

    #[doc(hidden)]
    fn ty() -> Ty;

    /// Appends the word of each scalar, in order of declaration.
    #[doc(hidden)]
    fn write(&self, words: &mut Vec<u64>);

    #[doc(hidden)]
    fn read(words: &mut Words) -> Self::Shown;

    /// Some value, for calling a function that only describes itself.
    #[doc(hidden)]
    fn blank() -> Self;
}

/// The words from which values are read.
pub struct Words<'a> {
    given: &'a [u64],
    /// How many were read. Those past the end are 0.
    pub(crate) taken: usize,
    /// Whether to read every `Option` as `Some`, and a 1 as any variant but 0, to make values that differ in one scalar.
    specimen: bool,
}

impl<'a> Words<'a> {
    pub fn new(given: &'a [u64]) -> Self {
        Self { given, taken: 0, specimen: false }
    }

    pub(crate) fn specimen(given: &'a [u64]) -> Self {
        Self { specimen: true, ..Self::new(given) }
    }

    pub fn word(&mut self) -> u64 {
        self.taken += 1;
        self.given.get(self.taken - 1).copied().unwrap_or(0)
    }

    /// Reads an enum. Its variant 0 stands in for a word that is none of them.
    pub fn variant<T: Described, const N: usize>(&mut self, variants: [T; N]) -> T {
        let position = |wanted: u64| variants.iter().position(|variant| words_of(variant) == [wanted]);
        let zero = position(0).unwrap_or(0);
        let chosen = match self.specimen {
            true if N == 1 => zero,
            true => (zero + self.word() as usize) % N,
            false => position(self.word()).unwrap_or(zero),
        };
        variants.into_iter().nth(chosen).expect("the derive checks that there is a variant")
    }
}

pub fn words_of<T: Described>(value: &T) -> Vec<u64> {
    let mut words = Vec::new();
    value.write(&mut words);
    words
}

macro_rules! scalars {
    ($($ty:ty: $scalar:ident, $to_word:expr, $from_word:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Described for $ty {
            type Erased = Self;
            type Shown = Self;

            fn ty() -> Ty {
                Ty::Data(Self::layout())
            }

            fn write(&self, words: &mut Vec<u64>) {
                words.push(Scalar::$scalar.word($to_word(*self) as i128));
            }

            fn read(words: &mut Words) -> Self {
                $from_word(words.word())
            }

            fn blank() -> Self {
                Self::default()
            }
        }

        #[diagnostic::do_not_recommend]
        // SAFETY: zero is a value of every scalar, and `Scalar::size` gives each its size on a 64-bit host.
        unsafe impl DeviceCopy for $ty {
            fn layout() -> Type {
                Scalar::$scalar.into()
            }
        }
    )*};
    ($($ty:ty: $scalar:ident),*) => {
        scalars! { $($ty: $scalar, std::convert::identity, |word| word as $ty;)* }
    };
}

scalars!(i8: I8, i16: I16, i32: I32, i64: I64, isize: I64, u8: U8, u16: U16, u32: U32, u64: U64, usize: U64);
scalars! {
    bool: Bool, u8::from, |word| word != 0;
    half::f16: F16, half::f16::to_bits, |word| half::f16::from_bits(word as u16);
    half::bf16: Bf16, half::bf16::to_bits, |word| half::bf16::from_bits(word as u16);
    f32: F32, f32::to_bits, |word| f32::from_bits(word as u32);
    f64: F64, f64::to_bits, f64::from_bits;
}

#[diagnostic::do_not_recommend]
impl<T: Described, const N: usize> Described for [T; N] {
    type Erased = [T::Erased; N];
    type Shown = [T::Shown; N];

    fn ty() -> Ty {
        Ty::Array(Box::new(T::ty()), N)
    }

    fn write(&self, words: &mut Vec<u64>) {
        self.iter().for_each(|element| element.write(words));
    }

    fn read(words: &mut Words) -> Self::Shown {
        std::array::from_fn(|_| T::read(words))
    }

    fn blank() -> Self {
        std::array::from_fn(|_| T::blank())
    }
}

#[diagnostic::do_not_recommend]
// SAFETY: an array is its elements, one after another.
unsafe impl<T: DeviceCopy, const N: usize> DeviceCopy for [T; N] {
    fn layout() -> Type {
        T::layout().array(N)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Described> Described for Option<T> {
    type Erased = Option<T::Erased>;
    type Shown = Option<T::Shown>;

    fn ty() -> Ty {
        Ty::Option(Box::new(T::ty()))
    }

    fn write(&self, words: &mut Vec<u64>) {
        words.push(self.is_some().into());
        self.as_ref().unwrap_or(&T::blank()).write(words);
    }

    fn read(words: &mut Words) -> Self::Shown {
        let is_some = words.specimen || words.word() != 0;
        is_some.then_some(T::read(words))
    }

    fn blank() -> Self {
        None
    }
}

macro_rules! references {
    ($($mutable:literal $($keyword:ident)?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Described> Described for &$($keyword)? T {
            type Erased = &'static $($keyword)? T::Erased;
            type Shown = T::Shown;

            fn ty() -> Ty {
                Ty::Ref { mutable: $mutable, to: Box::new(T::ty()) }
            }

            fn write(&self, words: &mut Vec<u64>) {
                T::write(self, words);
            }

            fn read(words: &mut Words) -> T::Shown {
                T::read(words)
            }

            // A function describes itself once in a process, so the leak is bounded.
            fn blank() -> Self {
                Box::leak(Box::new(T::blank()))
            }
        }
    )*};
}

references!(false, true mut);

macro_rules! tuples {
    ($(($($part:ident $position:tt),*))*) => {$(
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple has no parts")]
        #[diagnostic::do_not_recommend]
        impl<$($part: Described),*> Described for ($($part,)*) {
            type Erased = ($($part::Erased,)*);
            type Shown = ($($part::Shown,)*);

            fn ty() -> Ty {
                Ty::Tuple(vec![$($part::ty()),*])
            }

            fn write(&self, words: &mut Vec<u64>) {
                $(self.$position.write(words);)*
            }

            fn read(words: &mut Words) -> Self::Shown {
                ($($part::read(words),)*)
            }

            fn blank() -> Self {
                ($($part::blank(),)*)
            }
        }
    )*};
}

tuples! {
    () (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6) (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
