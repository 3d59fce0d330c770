//! Finds the names that a format string takes from its surroundings.

/// Each name in `{name}`, `{:name$}` and `{:.name$}`, once.
pub fn inline_names(format: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut rest = format;
    while let Some((_, after)) = rest.split_once('{') {
        if let Some(after_escape) = after.strip_prefix('{') {
            rest = after_escape;
            continue;
        }
        let Some((inside, after)) = after.split_once('}') else { break };
        let (argument, specification) = inside.split_once(':').unwrap_or((inside, ""));
        let counts = specification.split_inclusive('$').filter_map(|part| part.strip_suffix('$')).map(|part| {
            let name = part.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
            name.trim_start_matches(|c: char| c.is_ascii_digit())
        });
        for name in std::iter::once(argument.trim_end()).chain(counts) {
            if syn::parse_str::<syn::Ident>(name).is_ok() && !names.iter().any(|known| known == name) {
                names.push(name.to_string());
            }
        }
        rest = after;
    }
    names
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_arguments_widths_and_precisions() {
        let found = super::inline_names("{{a}} {} {0} {b:?} {:>0w$.p$} {b} {:1$} {{{c}}}");
        assert_eq!(found, ["b", "w", "p", "c"]);
    }
}
