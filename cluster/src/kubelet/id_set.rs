//! A set of processors or of NUMA nodes, which Linux writes as `0-3,8`.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::{Deref, Sub};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct IdSet(BTreeSet<u16>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a list such as 0-3,8")]
pub struct InvalidIdSet(String);

impl Deref for IdSet {
    type Target = BTreeSet<u16>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Sub for &IdSet {
    type Output = IdSet;

    fn sub(self, other: Self) -> IdSet {
        IdSet(&self.0 - &other.0)
    }
}

impl FromIterator<u16> for IdSet {
    fn from_iter<I: IntoIterator<Item = u16>>(ids: I) -> Self {
        Self(ids.into_iter().collect())
    }
}

impl<'a> FromIterator<&'a IdSet> for IdSet {
    fn from_iter<I: IntoIterator<Item = &'a Self>>(sets: I) -> Self {
        sets.into_iter().flat_map(|set| set.iter().copied()).collect()
    }
}

impl FromStr for IdSet {
    type Err = InvalidIdSet;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            Some(first.parse::<u16>().ok()?..=last.parse().ok()?).filter(|range| !range.is_empty())
        };
        let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
        let ranges = items.map(range).collect::<Option<Vec<_>>>().ok_or_else(|| InvalidIdSet(text.into()))?;
        Ok(ranges.into_iter().flatten().collect())
    }
}

impl fmt::Display for IdSet {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let ids = Vec::from_iter(self.iter().copied());
        let runs = ids.chunk_by(|id, next| next - id == 1).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            one => one.iter().map(u16::to_string).collect(),
        });
        formatter.write_str(&runs.collect::<Vec<_>>().join(","))
    }
}

impl TryFrom<String> for IdSet {
    type Error = InvalidIdSet;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<IdSet> for String {
    fn from(set: IdSet) -> Self {
        set.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_in_any_order_and_written_as_linux_does() {
        for (text, written) in
            [("", Some("")), ("8, 0-2,3\n", Some("0-3,8")), ("3-1", None), ("0-99999", None), ("a", None)]
        {
            assert_eq!(text.parse::<IdSet>().ok().map(String::from).as_deref(), written, "{text:?}");
        }
    }
}
