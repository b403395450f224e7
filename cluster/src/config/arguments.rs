//! Command-line flags of the programs that nodectl starts: `extraArgs`, and the defaults that they replace.

use serde::{Deserialize, Serialize};

use crate::fault::Fault;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    #[serde(default)]
    pub value: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arguments(pub Vec<Argument>);

impl Arguments {
    pub fn push(&mut self, name: &str, value: impl ToString) {
        self.0.push(Argument { name: name.into(), value: value.to_string() });
    }

    /// The value of a flag: its last, as that is the one that counts.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|argument| argument.name == name).map(|argument| argument.value.as_str())
    }

    /// These defaults, with each of `extra` in place of the default of its name. Repeats keep their order.
    pub fn with(mut self, extra: &Self) -> Self {
        self.0.retain(|argument| extra.get(&argument.name).is_none());
        self.0.extend(extra.0.iter().cloned());
        self.0.sort_by(|a, b| a.name.cmp(&b.name));
        self
    }

    pub fn command(&self, program: &str) -> Vec<String> {
        let flags = self.0.iter().map(|Argument { name, value }| format!("--{name}={value}"));
        [program.to_owned()].into_iter().chain(flags).collect()
    }

    pub fn pairs(&self) -> Vec<(String, String)> {
        self.0.iter().map(|argument| (argument.name.clone(), argument.value.clone())).collect()
    }

    /// What is wrong, each with its path from this list.
    pub(super) fn problems(&self) -> impl Iterator<Item = (String, Fault)> {
        self.0.iter().enumerate().filter_map(|(index, argument)| {
            argument.problem().map(|(field, fault)| (format!("[{index}].{field}"), fault))
        })
    }
}

impl<const N: usize> From<[(&str, String); N]> for Arguments {
    fn from(pairs: [(&str, String); N]) -> Self {
        Self(pairs.into_iter().map(|(name, value)| Argument { name: name.into(), value }).collect())
    }
}

impl Argument {
    fn problem(&self) -> Option<(&'static str, Fault)> {
        let curly = ['“', '”', '„', '‘', '’'];
        if self.name.starts_with('-') {
            let bare = self.name.trim_start_matches('-').split(['=', ' ']).next().unwrap_or_default();
            Some(("name", Fault::new("a flag is named without its dashes").help(format!("write name: {bare}"))))
        } else if !self.name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) {
            let help = "write the flag's name alone here, and its value under value";
            Some(("name", Fault::new("a flag's name has only letters, digits and dashes").help(help)))
        } else if self.value.starts_with(curly) && self.value.ends_with(curly) {
            let message = "the value is in typographic quotes, which YAML takes as part of the text";
            Some(("value", Fault::new(message).help("use straight quotes: \"")))
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_extra_argument_replaces_its_default_and_repeats_survive() {
        let defaults = Arguments::from([("b", "default".into()), ("c", "kept".into())]);
        let extra = Arguments::from([("b", "second".into()), ("a", String::new()), ("b", "first".into())]);
        assert_eq!(defaults.with(&extra).command("run"), ["run", "--a=", "--b=second", "--b=first", "--c=kept"]);
    }
}
