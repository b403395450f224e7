//! The variables that hold the kubelet's flags: ours in `kubeadm-flags.env`, and the operator's in
//! `/etc/default/kubelet`. Names are given and returned without dashes.

use crate::fault::Fault;

const VARIABLE: &str = "KUBELET_KUBEADM_ARGS=";
const EXTRA_VARIABLE: &str = "KUBELET_EXTRA_ARGS";

/// systemd splits the variable at blanks and a shell may source the file, so what would not stay text is refused.
pub fn render(flags: &[(String, String)]) -> Result<String, Fault> {
    let special = |c: char| c.is_whitespace() || c.is_control() || "\"'`$\\".contains(c);
    let mut words = Vec::new();
    for (name, value) in flags {
        let word = format!("--{name}={value}");
        if let Some(character) = word.chars().find(|&c| special(c)) {
            return Err(Fault::new(format!(
                "the kubelet flag --{} holds {character:?}, which kubeadm-flags.env cannot carry",
                name.escape_debug()
            )));
        }
        words.push(word);
    }
    Ok(format!("{VARIABLE}\"{}\"\n", words.join(" ")))
}

/// Also reads what people add by hand: `--name value`, and a bare `--name` for true.
pub fn parse(text: &str) -> Result<Vec<(String, String)>, Fault> {
    let line = text.lines().rev().find_map(|line| line.trim().strip_prefix(VARIABLE)).unwrap_or_default();
    pairs(line.trim_matches(['"', '\'']).split_whitespace())
}

/// The flags of the last `KUBELET_EXTRA_ARGS` that has any. Its value may be quoted, and may run over several lines.
pub fn parse_extra(text: &str) -> Result<Vec<(String, String)>, Fault> {
    let lines: Vec<_> = text
        .lines()
        .flat_map(|line| line.split('\r'))
        .map(str::trim)
        .filter(|line| !line.starts_with(['#', ';']))
        .collect();
    let (text, mut flags) = (lines.join("\n").replace("\\\n", " "), Vec::new());
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let assigned = rest.trim_start_matches("export ").strip_prefix(EXTRA_VARIABLE);
        if let Some(value) = assigned.and_then(|after| after.trim_start_matches([' ', '\t']).strip_prefix('=')) {
            let unclosed = || Fault::new(format!("{EXTRA_VARIABLE} has a quote that is not closed"));
            let (value, after) = split_value(value.trim_start_matches([' ', '\t'])).ok_or_else(unclosed)?;
            let found = pairs(shlex::split(&value).ok_or_else(unclosed)?.iter().map(String::as_str))?;
            (flags, rest) = (if found.is_empty() { flags } else { found }, after);
        }
        rest = rest.split_once('\n').map_or("", |(_, next)| next);
    }
    Ok(flags)
}

/// A variable's value without its outer quotes, and the text from the end of its last line on.
fn split_value(text: &str) -> Option<(String, &str)> {
    let (quoted, rest) = match text.chars().next().filter(|first| matches!(first, '"' | '\'')) {
        Some(quote) => {
            let (end, _) = text.match_indices(quote).skip(1).find(|&(at, _)| !text[..at].ends_with('\\'))?;
            (text[1..end].replace("\\\"", "\""), &text[end + 1..])
        }
        None => (String::new(), text),
    };
    let (bare, rest) = rest.split_at(rest.find('\n').unwrap_or(rest.len()));
    Some((quoted + bare, rest))
}

fn pairs<'a>(words: impl Iterator<Item = &'a str>) -> Result<Vec<(String, String)>, Fault> {
    let (mut words, mut flags) = (words.peekable(), Vec::new());
    while let Some(word) = words.next() {
        let flag = word.strip_prefix("--").or(word.strip_prefix('-'));
        let flag = flag.ok_or_else(|| Fault::new(format!("{word:?} is not a flag")))?;
        let (name, value) = flag
            .split_once('=')
            .unwrap_or_else(|| (flag, words.next_if(|next| !next.starts_with('-')).unwrap_or("true")));
        flags.push((name.to_owned(), value.to_owned()));
    }
    Ok(flags)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(flags: &[(&str, &str)]) -> Vec<(String, String)> {
        flags.iter().map(|&(name, value)| (name.into(), value.into())).collect()
    }

    #[test]
    fn flags_survive_the_file() {
        let flags = pairs(&[("node-labels", "a=b,c="), ("resolv-conf", "")]);
        let text = render(&flags).unwrap();
        assert_eq!(text, "KUBELET_KUBEADM_ARGS=\"--node-labels=a=b,c= --resolv-conf=\"\n");
        assert_eq!(parse(&text).unwrap(), flags);
    }

    #[test]
    fn a_value_cannot_become_another_flag_or_a_command() {
        for value in ["a --anonymous-auth", "$(id)", "a\"\nB=\""] {
            assert!(render(&pairs(&[("node-labels", value)])).is_err(), "{value}");
        }
    }

    #[test]
    fn extra_flags_mean_the_same_however_they_are_typed() {
        for text in [
            "KUBELET_EXTRA_ARGS=--a=1 --b=x<y",
            "KUBELET_EXTRA_ARGS=\"--a=1 --b='x<y'\" # mine\r\nOTHER=--c\r\n",
            "# mine\rKUBELET_EXTRA_ARGS=--a=1 --b=x<y\r",
            "  export KUBELET_EXTRA_ARGS = '--a 1\n  --b=x<y'\n",
            "KUBELET_EXTRA_ARGS=\"--a=1 \\\n#  --c \\\n  --b=\\\"x<y\\\"\"",
            "KUBELET_EXTRA_ARGS=--c\nKUBELET_EXTRA_ARGS=--a=1 --b=x<y\nKUBELET_EXTRA_ARGS=\n#KUBELET_EXTRA_ARGS=--d",
        ] {
            assert_eq!(parse_extra(text).unwrap(), pairs(&[("a", "1"), ("b", "x<y")]), "{text}");
        }
        assert_eq!(parse_extra("KUBELET_EXTRA_ARGS_2=--a\n\n").unwrap(), []);
        assert!(parse_extra("KUBELET_EXTRA_ARGS=\"--a\n").unwrap_err().message.contains("not closed"));
    }

    #[test]
    fn edits_by_hand_are_understood() {
        let flags = parse("# mine\nKUBELET_KUBEADM_ARGS=\"--a --b 2\"\n").unwrap();
        assert_eq!(flags, pairs(&[("a", "true"), ("b", "2")]));
    }
}
