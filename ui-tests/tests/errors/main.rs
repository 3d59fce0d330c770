//! Compiles each mistake in `cases/`, and checks what rustc prints against its snapshot and the rules in `rules.rs`.
//!
//! A case marks each line that gets an error with `//~`, followed by the `|`-separated phrases that the error holds.
//! After changing a message, run with `TRYBUILD=overwrite` and read the difference.

mod case;
mod reference;
mod rules;

/// One test, so that the other checks see the files that an overwriting run has just made.
#[test]
fn each_mistake_gives_its_error_and_the_reference_shows_it() {
    trybuild::TestCases::new().compile_fail("cases/*/*.rs");
    let cases = case::all();
    assert!(cases.len() >= 80, "only {} cases were found", cases.len());
    let breaches: Vec<_> = cases.iter().flat_map(rules::breaches).collect();
    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
    reference::check(&cases);
}
