//! A node's move to another address: the record of one that is under way, and what it does to a text.

use std::collections::BTreeSet;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fault::Fault;
use crate::settings::Inputs;
use crate::versioned;

const FORMAT: u32 = 1;

/// The content of [`crate::paths::RELOCATION`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Relocation {
    /// More than one where a move that had not finished was given another goal.
    pub from: BTreeSet<IpAddr>,
    pub to: IpAddr,
    /// The node has moved, and a certificate names the old address only because something still needs that.
    pub only_names_are_left: bool,
}

impl Relocation {
    pub fn new(from: impl IntoIterator<Item = IpAddr>, to: IpAddr, unfinished: Option<Self>) -> Self {
        let earlier = unfinished.into_iter().flat_map(|earlier| earlier.from.into_iter().chain([earlier.to]));
        Self { from: earlier.chain(from).filter(|&from| from != to).collect(), to, only_names_are_left: false }
    }

    pub fn of(&self, address: IpAddr) -> IpAddr {
        if self.from.contains(&address) { self.to } else { address }
    }

    /// With the new address for each old one. `10.0.0.1` is no part of `10.0.0.10`, nor of the range `10.0.0.1/24`.
    pub fn in_text(&self, text: &str) -> String {
        let is_inside = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-') || c == ':' && self.to.is_ipv6();
        let (mut moved, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            let (word, after) = rest.split_at(rest.find(|c| !is_inside(c)).unwrap_or(rest.len()).max(first.len_utf8()));
            let is_range = after.strip_prefix('/').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
            let is_old = !is_range && word.parse().is_ok_and(|address| self.from.contains(&address));
            moved += &if is_old { self.to.to_string() } else { word.into() };
            rest = after;
        }
        moved
    }

    pub fn in_document(&self, document: &Value) -> Value {
        match document {
            Value::String(text) => self.in_text(text).into(),
            Value::Array(entries) => entries.iter().map(|entry| self.in_document(entry)).collect(),
            Value::Object(fields) => fields.iter().map(|(name, value)| (name, self.in_document(value))).collect(),
            other => other.clone(),
        }
    }

    /// A manifest's text. Its images stay, as a registry on this host may not have moved, or have them under no other name.
    pub fn in_manifest(&self, text: &str) -> String {
        let is_image = |line: &str| line.trim_start_matches([' ', '-']).starts_with("image:");
        text.split_inclusive('\n').map(|line| if is_image(line) { line.into() } else { self.in_text(line) }).collect()
    }

    pub fn in_inputs(&self, inputs: &mut Inputs) {
        inputs.patches.values_mut().for_each(|patch| *patch = self.in_manifest(patch));
        let values = inputs.proxy_environment.iter_mut().flat_map(|variable| &mut variable.value);
        values.for_each(|value| *value = self.in_text(value));
    }

    pub fn from_json(bytes: &[u8]) -> Result<Self, Fault> {
        versioned::from_json(bytes, FORMAT, "the record of an unfinished move")
    }

    pub fn to_json(&self) -> String {
        versioned::to_json(self, FORMAT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relocation(from: &str, to: &str) -> Relocation {
        Relocation::new([from.parse().unwrap()], to.parse().unwrap(), None)
    }

    #[test]
    fn only_the_whole_address_is_replaced() {
        let moved = relocation("10.0.0.1", "10.0.9.9");
        let text = "a=https://10.0.0.1:2380,b=https://10.0.0.10:2380 110.0.0.1 10.0.0.1/24 10.0.0.1.nip.io é 10.0.0.1";
        let expected =
            "a=https://10.0.9.9:2380,b=https://10.0.0.10:2380 110.0.0.1 10.0.0.1/24 10.0.0.1.nip.io é 10.0.9.9";
        assert_eq!(moved.in_text(text), expected);
        assert_eq!(
            moved.in_manifest("  image: 10.0.0.1:5000/etcd\n  host: 10.0.0.1\n"),
            "  image: 10.0.0.1:5000/etcd\n  host: 10.0.9.9\n"
        );
        assert_eq!(relocation("fd00::1", "fd00::2").in_text("[fd00:0::1]:6443 fd00::1:5"), "[fd00::2]:6443 fd00::1:5");
    }

    #[test]
    fn format_1_opens() {
        let stored = include_bytes!("../../testdata/stored/move-format-1.json");
        let expected = Relocation { only_names_are_left: true, ..relocation("192.0.2.1", "192.0.2.7") };
        assert_eq!(Relocation::from_json(stored), Ok(expected));
    }

    #[test]
    fn a_move_back_leaves_the_address_of_the_unfinished_one() {
        let (home, away) = ("10.0.0.1".parse().unwrap(), "10.0.9.9".parse().unwrap());
        let back = Relocation::new([home], home, Some(relocation("10.0.0.1", "10.0.9.9")));
        assert_eq!(back, Relocation { from: [away].into(), to: home, only_names_are_left: false });
    }
}
