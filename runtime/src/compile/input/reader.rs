//! Reads the text in which the macros write a function's syntax.
//!
//! A string costs rustc nothing to check, unlike the nested constructors of a large tree. Both crates are always of one
//! version, so the text is never malformed.

use crate::compile::ir::{Location, Maths, Scalar};

pub struct Reader {
    words: std::iter::Peekable<std::str::Split<'static, char>>,
    files: &'static [&'static str],
}

impl Reader {
    pub fn new(text: &'static str, files: &'static [&'static str]) -> Self {
        Self { words: text.split(' ').peekable(), files }
    }

    pub fn word(&mut self) -> &'static str {
        self.words.next().expect("the macro writes whole syntax")
    }
}

pub trait Read {
    fn read(reader: &mut Reader) -> Self;
}

/// Defines types that are written as a variant's name and then its fields, or as a struct's fields.
macro_rules! readable {
    () => {};
    ($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $ty:ty),* $(,)? } $($rest:tt)*) => {
        $(#[$doc])*
        pub struct $name { $($(#[$field_doc])* pub $field: $ty),* }

        impl Read for $name {
            fn read(reader: &mut Reader) -> Self {
                Self { $($field: Read::read(reader)),* }
            }
        }
        readable!($($rest)*);
    };
    ($(#[$doc:meta])* enum $name:ident { $($(#[$variant_doc:meta])* $variant:ident $(($($ty:ty),*))?),* $(,)? } $($rest:tt)*) => {
        $(#[$doc])*
        pub enum $name { $($(#[$variant_doc])* $variant $(($($ty),*))?),* }

        impl Read for $name {
            fn read(reader: &mut Reader) -> Self {
                match reader.word() {
                    $(stringify!($variant) => Self::$variant $(($(<$ty>::read(reader)),*))?,)*
                    other => unreachable!("the macro writes no {} `{other}`", stringify!($name)),
                }
            }
        }
        readable!($($rest)*);
    };
}
pub(super) use readable;

impl Read for &'static str {
    fn read(reader: &mut Reader) -> Self {
        reader.word()
    }
}

impl Read for usize {
    fn read(reader: &mut Reader) -> Self {
        reader.word().parse().expect("the macro writes a number")
    }
}

impl Read for bool {
    fn read(reader: &mut Reader) -> Self {
        reader.word() == "true"
    }
}

impl<T: Read> Read for Box<T> {
    fn read(reader: &mut Reader) -> Self {
        Box::new(T::read(reader))
    }
}

impl<A: Read, B: Read> Read for (A, B) {
    fn read(reader: &mut Reader) -> Self {
        (A::read(reader), B::read(reader))
    }
}

/// `-`, or `+ item`.
impl<T: Read> Read for Option<T> {
    fn read(reader: &mut Reader) -> Self {
        (reader.word() == "+").then(|| T::read(reader))
    }
}

/// `[ item item ]`.
impl<T: Read> Read for Vec<T> {
    fn read(reader: &mut Reader) -> Self {
        reader.word();
        std::iter::from_fn(|| reader.words.next_if_eq(&"]").is_none().then(|| T::read(reader))).collect()
    }
}

impl Read for Location {
    fn read(reader: &mut Reader) -> Self {
        let [file, line, column] = std::array::from_fn(|_| usize::read(reader));
        Self { file: reader.files[file], line: line as u32, column: column as u32 }
    }
}

impl Read for Maths {
    fn read(reader: &mut Reader) -> Self {
        match reader.word() {
            "Fused" => Self::Fused,
            "Fast" => Self::Fast,
            _ => Self::Exact,
        }
    }
}

impl Read for Scalar {
    fn read(reader: &mut Reader) -> Self {
        use Scalar::*;
        let name = reader.word().replace("size", "64");
        let all = [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, Bf16, F32, F64];
        all.into_iter().find(|scalar| scalar.rust_name() == name).expect("rustc knows no other suffix")
    }
}
