//! What only the simulator does: its reports, its profile and its options.

mod divergence;
mod foreign;
mod kept_references;
mod large;
mod order;
mod panics;
mod profile;
mod races;
mod references;
mod scheduling;
mod skipping;
mod touching;
mod unwritten;

use warpsmith::Result;

#[track_caller]
fn assert_report(outcome: Result<()>, parts: &[&str]) {
    let report = outcome.expect_err("nothing was reported").to_string();
    for part in parts {
        assert!(report.contains(part), "no {part:?} in: {report}");
    }
}

/// `file:line:` for the line of `source` that ends in `// MARK`.
fn line_marked(file: &str, source: &str, mark: &str) -> String {
    let line = source.lines().position(|line| line.ends_with(&format!("// {mark}"))).expect("no line has that mark");
    format!("{file}:{}:", line + 1)
}

macro_rules! marked {
    ($file:literal, $mark:literal) => {
        &crate::line_marked($file, include_str!($file), $mark)
    };
}

use marked;
