//! The function that is being printed, line by line.

use super::Emitter;
use crate::compile::ir::{Jump, Label, Location, VarId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::Write;

/// How each free function but the kernel's own starts.
pub const DEVICE: &str = "__device__ __forceinline__";

const INDENT: &str = "    ";
const WIDTH: usize = 120;
/// The deepest indentation. Without a limit, the text would grow with the square of the nesting.
const MOST_INDENTS: usize = 10;

pub struct FunctionText {
    pub text: String,
    pub depth: usize,
    /// The Rust line of the statement that is being printed.
    pub at: Location,
    /// The file that the last `#line` named.
    file: Option<&'static str>,
    /// The call whose body this function is. `None` in the kernel's own function.
    pub call: Option<Label>,
    /// The variable whose value the function returns.
    pub result: Option<VarId>,
    /// Whether `result` must be declared, since some assignment to it could not become a `return`.
    pub keeps_result: bool,
    pub reports: bool,
    /// The loops around the current statement, the innermost last.
    pub loops: Vec<Label>,
    /// The C label of each jump that became a `goto`.
    pub gotos: FxHashMap<Jump, String>,
    /// The names in `gotos`, as a set.
    pub labels: FxHashSet<String>,
}

impl FunctionText {
    pub fn new(at: Location) -> Self {
        Self {
            text: String::new(),
            depth: 1,
            at,
            file: None,
            call: None,
            result: None,
            keeps_result: false,
            reports: false,
            loops: Vec::new(),
            gotos: FxHashMap::default(),
            labels: FxHashSet::default(),
        }
    }
}

impl Emitter<'_> {
    /// Prints a line that holds code.
    pub(super) fn line(&mut self, code: &str) {
        if self.options.line_directives {
            let FunctionText { text, at, file, .. } = &mut self.function;
            // C has no line 0.
            let _ = write!(text, "#line {}", at.line.max(1));
            if file.replace(at.file) != Some(at.file) {
                let _ = write!(text, " \"{}\"", escaped(at.file));
            }
            text.push('\n');
        }
        self.punctuation(code);
    }

    /// Prints indented text, such as a brace, with no `#line` before it.
    pub(super) fn punctuation(&mut self, code: &str) {
        for line in code.lines() {
            let _ = writeln!(self.function.text, "{}{line}", INDENT.repeat(self.function.depth.min(MOST_INDENTS)));
        }
    }

    /// Runs `print` one level deeper, in a scope of its own.
    pub(super) fn nested(&mut self, print: impl FnOnce(&mut Self)) {
        let scope = self.names.scope();
        self.function.depth += 1;
        print(self);
        self.function.depth -= 1;
        self.names.leave(scope);
    }
}

/// `head(parameters) {`, with one parameter a line if they do not fit on one.
pub fn signature(head: &str, parameters: &[String]) -> String {
    let flat = format!("{head}({}) {{\n", parameters.join(", "));
    if flat.len() <= WIDTH {
        return flat;
    }
    format!("{head}(\n{INDENT}{}\n) {{\n", parameters.join(&format!(",\n{INDENT}")))
}

pub fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("{INDENT}{line}\n") }).collect()
}

/// `{ items }`, on as many lines as they need.
pub fn braced(items: &[String]) -> String {
    let flat = items.join(", ");
    if flat.len() < WIDTH / 2 {
        return format!("{{{flat}}}");
    }
    let mut lines = vec![String::new()];
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < WIDTH - 2 * INDENT.len() => *line += &format!("{item}, "),
            _ => lines.push(format!("{item}, ")),
        }
    }
    let lines: Vec<_> = lines.iter().map(|line| line.trim_end()).filter(|line| !line.is_empty()).collect();
    format!("{{\n{}}}", indented(&lines.join("\n")))
}

/// `text` as it may stand in a string literal or a `//` comment. `?` could start a trigraph.
pub fn escaped(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    text.bytes().map(escape).collect()
}

/// Splits C text into identifiers or numbers, and the single characters between them.
pub fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?.len_utf8();
        let word = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
        let (token, rest) = text.split_at(word.max(first));
        text = rest;
        Some(token)
    })
}
