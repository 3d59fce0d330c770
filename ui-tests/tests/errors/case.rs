//! A file in `cases/`: its `//~` marks, and the errors that rustc gave for it.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Case {
    pub topic: String,
    pub name: String,
    pub marks: Vec<Mark>,
    /// In the order of their lines.
    pub errors: Vec<Error>,
}

pub struct Mark {
    pub line: usize,
    pub code: String,
    pub phrases: Vec<String>,
}

pub struct Error {
    pub line: usize,
    /// The error as rustc printed it, without the `//~` marks in the source lines that it quotes.
    pub text: String,
}

pub fn all() -> Vec<Case> {
    let files =
        entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")).into_iter().flat_map(|topic| entries(&topic));
    let load = |path: PathBuf| {
        let name = |path: &Path| path.file_stem().unwrap().to_string_lossy().into_owned();
        let read = |path: &Path| fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        Case::new(name(path.parent().unwrap()), name(&path), &read(&path), &read(&path.with_extension("stderr")))
    };
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).map(load).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

impl Case {
    pub fn new(topic: String, name: String, source: &str, output: &str) -> Self {
        let mark = |(text, line): (&str, usize)| {
            let (code, phrases) = text.split_once("//~")?;
            let phrases = phrases.split(" | ").map(|phrase| phrase.trim().into()).collect();
            Some(Mark { line, code: code.trim().into(), phrases })
        };
        let mut errors: Vec<_> =
            output.split("\n\n").filter(|text| text.starts_with("error")).map(Error::new).collect();
        errors.sort_by_key(|error| error.line);
        Self { topic, name, marks: source.lines().zip(1..).filter_map(mark).collect(), errors }
    }
}

impl Error {
    fn new(text: &str) -> Self {
        let place = text.lines().find_map(|line| line.trim().strip_prefix("--> cases/"));
        let lines: Vec<_> = text.lines().map(|line| line.split("//~").next().unwrap()).collect();
        Self {
            line: place.and_then(|place| place.split(':').nth(1)?.parse().ok()).unwrap_or(0),
            text: lines.join("\n"),
        }
    }
}
