//! Where in the user's source a span is.

use proc_macro2::Span;
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use warpsmith_syntax::Location;

/// The file, line and column of `span`. Outside a macro expansion, as in unit tests, the location is a dummy.
pub fn at(span: Span) -> Location {
    if !proc_macro::is_available() {
        return Location::default();
    }
    let span = span.unwrap();
    Location { file: kept_for_ever(span.file()), line: span.line() as u32, column: span.column() as u32 }
}

/// Leaks `path`, but each distinct path only once.
fn kept_for_ever(path: String) -> &'static str {
    static PATHS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut paths = PATHS.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = paths.get(&*path).copied().unwrap_or_else(|| path.leak());
    paths.insert(kept);
    kept
}
