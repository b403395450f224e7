//! `$(NAME)` in commands, arguments and variables.

/// Replaces each reference that `lookup` knows, once. `$$` is a plain `$`, and all else stays as it is.
pub fn expand(text: &str, lookup: impl Fn(&str) -> Option<String>) -> String {
    let (mut output, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('$') {
        output.push_str(before);
        if let Some((name, tail)) = after.strip_prefix('(').and_then(|inside| inside.split_once(')')) {
            output.push_str(&lookup(name).unwrap_or_else(|| format!("$({name})")));
            rest = tail;
        } else {
            output.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
        }
    }
    output + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_references_are_replaced() {
        let cases = [
            ("a$(A)b$(A)", "a$(B)b$(B)"),
            ("$$(A) $$$(A)", "$(A) $$(B)"),
            ("$(UNSET) $() $A ${A}", "$(UNSET) $() $A ${A}"),
            ("$(A", "$(A"),
            ("é$", "é$"),
        ];
        for (text, expected) in cases {
            assert_eq!(expand(text, |name| ["A", "B"].contains(&name).then(|| "$(B)".into())), expected);
        }
    }
}
