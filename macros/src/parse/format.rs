//! Finds what a format string does with its arguments. An invalid format string is left to rustc.

/// The argument and the specification in each pair of braces.
fn placeholders(mut rest: &str) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    while let Some((_, after)) = rest.split_once('{') {
        if let Some(after_escape) = after.strip_prefix('{') {
            rest = after_escape;
            continue;
        }
        let Some((inside, after)) = after.split_once('}') else { break };
        let (argument, specification) = inside.split_once(':').unwrap_or((inside, ""));
        found.push((argument.trim_end(), specification));
        rest = after;
    }
    found
}

/// The name or the position before each `$`.
fn counts_in(specification: &str) -> impl Iterator<Item = &str> {
    specification.split_inclusive('$').filter_map(|part| part.strip_suffix('$')).map(|part| {
        let count = part.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
        // A leading 0 asks for padding with zeros.
        count.strip_prefix('0').filter(|rest| !rest.is_empty()).unwrap_or(count)
    })
}

/// Each name in `{name}`, `{:name$}` and `{:.name$}`, once.
pub fn inline_names(format: &str) -> Vec<String> {
    let mut names = Vec::new();
    for (argument, specification) in placeholders(format) {
        for name in std::iter::once(argument).chain(counts_in(specification)) {
            if syn::parse_str::<syn::Ident>(name).is_ok() && !names.iter().any(|known| known == name) {
                names.push(name.to_string());
            }
        }
    }
    names
}

/// The name or the position of each argument that is a width or a precision.
pub fn counts(format: &str) -> Vec<String> {
    let (mut found, mut next) = (Vec::new(), 0);
    for (argument, specification) in placeholders(format) {
        found.extend(counts_in(specification).map(String::from));
        if specification.contains(".*") {
            found.push(next.to_string());
            next += 1;
        }
        next += usize::from(argument.is_empty());
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_arguments_widths_and_precisions() {
        let format = "{{a}} {} {0} {b:?} {:>0w$.p$} {b} {:1$} {{{c}}} {:.*} {:00$}";
        assert_eq!(super::inline_names(format), ["b", "w", "p", "c"]);
        assert_eq!(super::counts(format), ["w", "p", "1", "3", "0"]);
    }
}
