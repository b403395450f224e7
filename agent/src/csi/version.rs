//! The versions of CSI that a driver offers.

use std::fmt;

use anyhow::{Result, bail};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u64; 3]);

impl Version {
    /// The highest that the agent speaks.
    pub fn choose(offered: &[String]) -> Result<Self> {
        let known = || offered.iter().filter_map(|text| Self::parse(text));
        match known().filter(|version| version.0[0] == 1).max() {
            Some(version) => Ok(version),
            None if known().max().is_some_and(|version| version.0[0] == 0) => {
                bail!("it offers only {offered:?}, and CSI 0.x is not supported: upgrade the driver to CSI 1.x")
            }
            None => bail!("it offers the versions {offered:?}, and only CSI 1.x is supported"),
        }
    }

    /// As lenient as the kubelet: `v1.2` and `1.2.0-rc1` are both 1.2.0.
    fn parse(text: &str) -> Option<Self> {
        let numbers = text.trim().trim_start_matches('v').split(['-', '+']).next()?.split('.');
        match numbers.map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?[..] {
            [major, minor] => Some(Self([major, minor, 0])),
            [major, minor, patch, ..] => Some(Self([major, minor, patch])),
            _ => None,
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(formatter, "{major}.{minor}.{patch}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_highest_of_version_one_is_chosen() {
        let cases = [
            ("0.3.0 1.9.0 v1.10 2.0.0 junk", "1.10.0"),
            ("1.2.3-rc1", "1.2.3"),
            ("0.2.0 0.3.0", "CSI 0.x is not supported"),
            ("0.3.0 2.0.0", "only CSI 1.x"),
            ("1", "only CSI 1.x"),
            ("", "only CSI 1.x"),
        ];
        for (offered, expected) in cases {
            let offered: Vec<_> = offered.split_whitespace().map(String::from).collect();
            let outcome = Version::choose(&offered).map_or_else(|error| error.to_string(), |it| it.to_string());
            assert!(outcome.contains(expected), "{offered:?}: {outcome}");
        }
    }
}
