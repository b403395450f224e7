//! `$(NAME)` in commands, arguments and variables.

use anyhow::Result;

use super::budget::Budget;

/// Replaces each reference that `lookup` knows, once. `$$` is a plain `$`, and all else stays as it is.
pub fn expand(text: &str, lookup: impl Fn(&str) -> Option<String>, budget: &mut Budget) -> Result<String> {
    budget.spend(text.len())?;
    // Past this, each `$(` would be a search to the end.
    let unclosed = text.rfind(')').map_or(text.len(), |last| text.len() - last - 1);
    let (mut output, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('$') {
        output.push_str(before);
        let inside = after.strip_prefix('(').filter(|inside| inside.len() > unclosed);
        if let Some((name, tail)) = inside.and_then(|inside| inside.split_once(')')) {
            let value = lookup(name);
            budget.spend(value.as_ref().map_or(0, String::len))?;
            output.push_str(&value.unwrap_or_else(|| format!("$({name})")));
            rest = tail;
        } else {
            output.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
        }
    }
    Ok(output + rest)
}

pub fn expand_all(
    words: &Option<Vec<String>>,
    lookup: impl Fn(&str) -> Option<String>,
    budget: &mut Budget,
) -> Result<Vec<String>> {
    words.iter().flatten().map(|word| expand(word, &lookup, budget)).collect()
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
            ("$(A) $(A $$", "$(B) $(A $"),
            ("é$", "é$"),
        ];
        for (text, expected) in cases {
            let lookup = |name: &str| ["A", "B"].contains(&name).then(|| "$(B)".into());
            assert_eq!(expand(text, lookup, &mut Budget::for_command()).unwrap(), expected);
        }
    }

    #[test]
    fn a_value_that_is_repeated_without_end_is_refused() {
        let words = Some(vec!["$(A)".repeat(1000); 1000]);
        let outcome = expand_all(&words, |_| Some("a".repeat(1 << 20)), &mut Budget::for_command());
        assert!(outcome.unwrap_err().to_string().contains("more than 4 MiB"));
    }
}
