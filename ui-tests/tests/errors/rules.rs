//! What holds for every error, whatever its snapshot says.

use crate::case::Case;

/// Names that occur only in code that the macros generate, and that no error may show.
const GENERATED: [&str; 9] =
    ["__warpsmith", "__probe", "__format", "__current", "__holes", "__value", "__constant", "__shown", "Part<"];

pub fn breaches(case: &Case) -> Vec<String> {
    let mut found = Vec::new();
    let marked: Vec<_> = case.marks.iter().map(|mark| mark.line).collect();
    let reported: Vec<_> = case.errors.iter().map(|error| error.line).collect();
    if marked != reported || marked.is_empty() {
        found.push(format!("the marks are on lines {marked:?}, but the errors on {reported:?}"));
    }
    for (mark, error) in case.marks.iter().zip(&case.errors) {
        let missing = mark.phrases.iter().filter(|phrase| !error.text.contains(*phrase));
        found.extend(missing.map(|phrase| format!("the error lacks \"{phrase}\"")));
        let shown = GENERATED.iter().filter(|name| error.text.contains(**name));
        found.extend(shown.map(|name| format!("the error shows the generated name `{name}`")));
        if error.text.contains("$RUST") {
            found.push("the error quotes the standard library, so it depends on whether rust-src is installed".into());
        }
        if error.text.contains("docs/") {
            found.push("the error points to a file that a user does not have".into());
        }
    }
    found.into_iter().map(|breach| format!("{}/{}: {breach}", case.topic, case.name)).collect()
}

#[test]
fn each_rule_can_be_broken() {
    let count = |output: &str| breaches(&Case::new("a".into(), "b".into(), "\nx //~ one | two", output)).len();
    let good = "error: one, two\n --> cases/a/b.rs:2:1";
    assert_eq!(count(good), 0);
    assert_eq!(count(&good.replace(":2:", ":1:")), 1);
    assert_eq!(count(&format!("{good}\n\n{good}")), 1);
    assert_eq!(count("error: one\n --> cases/a/b.rs:2:1\n2 | x //~ one | two"), 1);
    for addition in ["__probe1", "$RUST/core", "docs/language.md"] {
        assert_eq!(count(&format!("{good}\n{addition}")), 1);
    }
}
