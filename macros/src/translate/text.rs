//! The words that the syntax is written in. Spaces part them, and the reader knows what comes next.

use super::Translator;
use proc_macro2::Span;
use std::fmt::Display;

/// A variant's name and then its fields, or a struct's fields.
macro_rules! text {
    ($($word:expr),+ $(,)?) => {
        [$($word.to_string()),+].join(" ")
    };
}
pub(super) use text;

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: String = items.into_iter().map(|item| format!("{item} ")).collect();
    format!("[ {items}]")
}

pub fn optional(item: Option<impl Display>) -> String {
    item.map_or("-".into(), |item| format!("+ {item}"))
}

impl Translator<'_> {
    /// A file's number, a line and a column. They are dummies in an editor, which never runs the code.
    pub(super) fn at(&mut self, span: Span) -> String {
        let real = proc_macro::is_available().then(|| span.unwrap());
        let (file, line, column) = real.map(|span| (span.file(), span.line(), span.column())).unwrap_or_default();
        let number = self.out.files.iter().position(|known| *known == file).unwrap_or_else(|| {
            self.out.files.push(file);
            self.out.files.len() - 1
        });
        text!(number, line, column)
    }
}
