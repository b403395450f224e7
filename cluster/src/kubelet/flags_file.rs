//! `kubeadm-flags.env`: one variable that holds the kubelet's flags. Names are given and returned without dashes.

use crate::fault::Fault;

const VARIABLE: &str = "KUBELET_KUBEADM_ARGS=";

/// systemd splits the variable at blanks and a shell may source the file, so what would not stay text is refused.
pub fn render(flags: &[(String, String)]) -> Result<String, Fault> {
    let special = |c: char| c.is_whitespace() || c.is_control() || "\"'`$\\".contains(c);
    let mut words = Vec::new();
    for (name, value) in flags {
        let word = format!("--{name}={value}");
        if let Some(character) = word.chars().find(|&c| special(c)) {
            return Err(Fault::new(format!(
                "the kubelet flag {word:?} holds {character:?}, which kubeadm-flags.env cannot carry"
            )));
        }
        words.push(word);
    }
    Ok(format!("{VARIABLE}\"{}\"\n", words.join(" ")))
}

/// Also reads what people add by hand: `--name value`, and a bare `--name` for true.
pub fn parse(text: &str) -> Result<Vec<(String, String)>, Fault> {
    let line = text.lines().rev().find_map(|line| line.trim().strip_prefix(VARIABLE)).unwrap_or_default();
    let mut words = line.trim_matches(['"', '\'']).split_whitespace().peekable();
    let mut flags = Vec::new();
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
    fn edits_by_hand_are_understood() {
        let flags = parse("# mine\nKUBELET_KUBEADM_ARGS=\"--a --b 2\"\n").unwrap();
        assert_eq!(flags, pairs(&[("a", "true"), ("b", "2")]));
    }
}
