//! A [`Function`] as text: words that are parted by spaces, where the reader always knows what comes next.
//!
//! A string costs rustc nothing to check, unlike the nested constructors of a large tree. The macros and the runtime are
//! always of one version, so the text is never malformed.

use crate::{Function, Location};
use std::fmt::{Display, Write};
use std::iter::Peekable;
use std::str::Split;

/// A function's syntax as it stands in the macros' output.
#[derive(Debug, Default)]
pub struct Text {
    /// The words.
    pub words: String,
    /// The paths that locations refer to by their number, since a path may hold spaces.
    pub files: Vec<&'static str>,
}

impl Function {
    /// Writes the function.
    pub fn to_text(&self) -> Text {
        let mut text = Text::default();
        self.write(&mut text);
        text
    }

    /// Reads what [`to_text`](Self::to_text) wrote.
    pub fn from_text(words: &str, files: &[&'static str]) -> Self {
        Self::read(&mut Reader { words: words.split(' ').peekable(), files })
    }
}

impl Text {
    pub(crate) fn push(&mut self, word: impl Display) {
        let space = if self.words.is_empty() { "" } else { " " };
        write!(self.words, "{space}{word}").expect("a string takes any text");
    }
}

pub(crate) struct Reader<'a> {
    words: Peekable<Split<'a, char>>,
    files: &'a [&'static str],
}

impl<'a> Reader<'a> {
    pub fn word(&mut self) -> &'a str {
        self.words.next().expect("the macros write whole syntax")
    }
}

pub(crate) trait AsWords {
    fn write(&self, text: &mut Text);
    fn read(reader: &mut Reader) -> Self;
}

/// Defines types that are written as a struct's fields, or as a variant's name and then its fields.
macro_rules! as_words {
    () => {};
    ($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $ty:ty),* $(,)? } $($rest:tt)*) => {
        $(#[$doc])*
        #[derive(Debug, PartialEq)]
        pub struct $name { $($(#[$field_doc])* pub $field: $ty),* }

        impl AsWords for $name {
            fn write(&self, text: &mut Text) {
                $(self.$field.write(text);)*
            }

            fn read(reader: &mut Reader) -> Self {
                Self { $($field: AsWords::read(reader)),* }
            }
        }
        as_words!($($rest)*);
    };
    ($(#[$doc:meta])* enum $name:ident {$(
        $(#[$variant_doc:meta])* $variant:ident $(($only:ty))? $({ $($(#[$field_doc:meta])* $field:ident: $ty:ty),* $(,)? })?
    ),* $(,)?} $($rest:tt)*) => {
        $(#[$doc])*
        #[derive(Debug, PartialEq)]
        pub enum $name { $($(#[$variant_doc])* $variant $(($only))? $({ $($(#[$field_doc])* $field: $ty),* })?),* }

        impl AsWords for $name {
            fn write(&self, text: &mut Text) {
                match self {$(
                    Self::$variant $((as_words!(@name only $only)))? $({ $($field),* })? => {
                        text.push(stringify!($variant));
                        $(<$only>::write(only, text);)?
                        $($($field.write(text);)*)?
                    }
                )*}
            }

            fn read(reader: &mut Reader) -> Self {
                match reader.word() {
                    $(stringify!($variant) => {
                        Self::$variant $((<$only>::read(reader)))? $({ $($field: AsWords::read(reader)),* })?
                    })*
                    other => unreachable!("the macros write no {} `{other}`", stringify!($name)),
                }
            }
        }
        as_words!($($rest)*);
    };
    // The type only tells the macro that the variant has one unnamed field.
    (@name $name:ident $ty:ty) => { $name };
}
pub(crate) use as_words;

macro_rules! one_word {
    ($($ty:ty),*) => {$(
        impl AsWords for $ty {
            fn write(&self, text: &mut Text) {
                text.push(self);
            }

            fn read(reader: &mut Reader) -> Self {
                reader.word().parse().expect("the macros write a word of this type")
            }
        }
    )*};
}

one_word!(String, usize, u32, bool);

impl<T: AsWords> AsWords for Box<T> {
    fn write(&self, text: &mut Text) {
        T::write(self, text);
    }

    fn read(reader: &mut Reader) -> Self {
        Box::new(T::read(reader))
    }
}

/// `-`, or `+ item`.
impl<T: AsWords> AsWords for Option<T> {
    fn write(&self, text: &mut Text) {
        text.push(if self.is_some() { "+" } else { "-" });
        self.iter().for_each(|item| item.write(text));
    }

    fn read(reader: &mut Reader) -> Self {
        (reader.word() == "+").then(|| T::read(reader))
    }
}

/// `[ item item ]`.
impl<T: AsWords> AsWords for Vec<T> {
    fn write(&self, text: &mut Text) {
        text.push("[");
        self.iter().for_each(|item| item.write(text));
        text.push("]");
    }

    fn read(reader: &mut Reader) -> Self {
        reader.word();
        std::iter::from_fn(|| reader.words.next_if_eq(&"]").is_none().then(|| T::read(reader))).collect()
    }
}

impl AsWords for Location {
    fn write(&self, text: &mut Text) {
        let file = text.files.iter().position(|known| *known == self.file).unwrap_or(text.files.len());
        if file == text.files.len() {
            text.files.push(self.file);
        }
        text.push(format_args!("{file} {} {}", self.line, self.column));
    }

    fn read(reader: &mut Reader) -> Self {
        Self { file: reader.files[usize::read(reader)], line: u32::read(reader), column: u32::read(reader) }
    }
}

#[cfg(test)]
mod tests {
    use crate::*;

    #[test]
    fn a_function_reads_back_as_it_was_written() {
        let [first, second] = ["a b/first.rs", "second.rs"].map(|file| Location { file, line: 7, column: 3 });
        let number = Expr::Number { digits: "-1".into(), ty: NumberType::Cast(TypeName::Hole(HoleId(2))) };
        let range = Expr::Range { start: Some(Box::new(number)), end: None, inclusive: true };
        let statement = Statement::Expr { at: second, expr: Expr::Tuple(vec![range, Expr::Tuple(Vec::new())]) };
        let function = Function {
            name: "größe".into(),
            at: first,
            maths: Maths::Fast,
            dynamic: Vec::new(),
            parameters: vec![Parameter { pattern: Pattern::Any, passing: Passing::Slice { mutable: true } }],
            result: None,
            body: Block { statements: vec![statement], tail: None },
        };
        let text = function.to_text();
        assert_eq!(text.files, ["a b/first.rs", "second.rs"]);
        assert_eq!(Function::from_text(&text.words, &text.files), function);
    }
}
