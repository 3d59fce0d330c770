//! Keeps `docs/errors.md` in step with the cases.
//!
//! After a line `<!-- cases/TOPIC -->` comes that topic's table, and after `<!-- cases/TOPIC/NAME -->` that case's code
//! and error. Each runs up to `<!-- end -->`.

use crate::case::{Case, Error};
use std::fmt::Write;
use std::fs;
use std::path::Path;

const END: &str = "<!-- end -->";

/// Topics that need no table on the page: their messages are rustc's own, or the page covers them elsewhere.
const UNLISTED: [&str; 6] = ["acceptance", "hidden", "limits", "plain_rust", "spans", "warnings"];

pub fn check(cases: &[Case]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let path = root.join("../docs/errors.md");
    let page = fs::read_to_string(&path).unwrap();
    for Case { topic, .. } in cases {
        let is_listed = page.contains(&format!("<!-- cases/{topic} -->"));
        assert!(is_listed || UNLISTED.contains(&topic.as_str()), "docs/errors.md has no table for `{topic}`");
    }
    let mut parts = page.split("<!-- cases/");
    let mut current = parts.next().unwrap().to_string();
    for part in parts {
        let ((subject, _), (_, rest)) = (part.split_once(" -->").unwrap(), part.split_once(END).unwrap());
        let text = if subject.contains('/') { example(root, subject) } else { table(cases, subject) };
        write!(current, "<!-- cases/{subject} -->\n{text}{END}{rest}").unwrap();
    }
    if std::env::var("TRYBUILD").is_ok_and(|mode| mode == "overwrite") {
        return fs::write(path, current).unwrap();
    }
    assert!(current == page, "docs/errors.md differs from the cases: run with TRYBUILD=overwrite");
}

fn example(root: &Path, case: &str) -> String {
    let read = |extension: &str| {
        let text = fs::read_to_string(root.join("cases").join(case).with_extension(extension)).unwrap();
        text.lines().map(|line| line.split(" //~").next().unwrap().to_owned() + "\n").collect::<String>()
    };
    let (code, output) = (read("rs").replace("\nfn main() {}\n", ""), read("stderr"));
    format!("```rust,compile_fail\n{code}```\n\n```text\n{}```\n", output.replace(&format!("cases/{case}"), "src/main"))
}

fn table(cases: &[Case], topic: &str) -> String {
    let row = |case: &Case| {
        let (code, name) = (case.marks[0].code.trim_end_matches(" {"), &case.name);
        let mistake = format!("[{}](../ui-tests/cases/{topic}/{name}.rs)<br>`{code}`", name.replace('_', " "));
        format!("| {} | {} |\n", mistake.replace('|', "\\|"), advice(&case.errors[0]).replace('|', "\\|"))
    };
    let rows: String = cases.iter().filter(|case| case.topic == topic).map(row).collect();
    assert!(!rows.is_empty(), "there are no cases in `{topic}`");
    format!("\n| Cause | Error and cure |\n|---|---|\n{rows}\n")
}

/// The headline and the lines that say what to do.
fn advice(error: &Error) -> String {
    let mut lines = error.text.lines().map(str::trim);
    let headline = lines.next().unwrap().split_once(": ").unwrap().1.trim_start_matches("evaluation panicked: ");
    let cures = lines.filter_map(|line| {
        let label = line
            .split_once("^ ")
            .map(|(_, label)| label)
            .filter(|label| label.contains("call `") || label.starts_with("expected"));
        label.or(line.strip_prefix("= note: ")).or(line.strip_prefix("help: "))
    });
    let is_about_traits = |line: &&str| {
        ["the trait", "required ", "this error", "the following", "expected type", "cannot satisfy"]
            .iter()
            .any(|start| line.starts_with(start))
    };
    [headline].into_iter().chain(cures.filter(|line| !is_about_traits(line))).collect::<Vec<_>>().join("<br>")
}

#[test]
fn the_page_has_the_limits_of_the_macros() {
    let lines = include_str!("../../../macros/src/parse/limits.rs").lines();
    let limits: Vec<_> = lines.filter_map(|line| line.strip_prefix("pub const MOST_")?.split_once("= ")).collect();
    assert_eq!(limits.len(), 3);
    for (name, value) in limits {
        let cell = format!("| {} |", value.replace(['_', ';'], ""));
        assert!(include_str!("../../../docs/errors.md").contains(&cell), "{name}");
    }
}
