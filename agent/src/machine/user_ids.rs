//! The host's ids that user namespaces may map.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use nodectl_host::files::Files;

/// Whose subordinate ids they are, if the operator has set some aside.
const OWNER: &str = "kubelet";

pub fn for_pods(ids_per_pod: u32) -> Result<Range<u64>> {
    let read =
        |path| anyhow::Ok(String::from_utf8_lossy(&Files::default().read(path)?.unwrap_or_default()).into_owned());
    choose(&read("/etc/subuid")?, &read("/etc/subgid")?, ids_per_pod.into())
        .with_context(|| format!("cannot use the ids of {OWNER} in /etc/subuid and /etc/subgid"))
}

fn choose(users: &str, groups: &str, ids_per_pod: u64) -> Result<Range<u64>> {
    // The highest id stands for none.
    let all = ids_per_pod..u32::MAX.into();
    let (users, groups) = (ranges(users)?, ranges(groups)?);
    ensure!(users == groups, "the two files give different ranges");
    ensure!(users.len() < 2, "there is more than one range");
    let Some(range) = users.first() else { return Ok(all) };
    ensure!(range.start >= all.start, "the range must begin at {ids_per_pod} or above");
    Ok(range.start..range.end.min(all.end))
}

fn ranges(text: &str) -> Result<Vec<Range<u64>>> {
    let range = |entry: &str| {
        let (first, length) = entry.split_once(':')?;
        let first: u64 = first.parse().ok()?;
        Some(first..first.checked_add(length.parse().ok()?)?)
    };
    let own = text.lines().filter_map(|line| line.trim().strip_prefix(OWNER)?.strip_prefix(':'));
    own.map(|entry| range(entry).with_context(|| format!("{entry:?} is not FIRST:COUNT"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kubelets_range_is_used_if_it_has_one_that_spares_the_hosts_own_ids() {
        let own = "ann:100000:65536\r\nkubelet:1000000:131072\r\n";
        for (users, groups, expected) in [
            ("kubelet2:1:1", "", Some(65536..u32::MAX.into())),
            (own, own, Some(1_000_000..1_131_072)),
            (own, "", None),
            ("kubelet:0:131072", "kubelet:0:131072", None),
            ("kubelet:many", "kubelet:many", None),
        ] {
            assert_eq!(choose(users, groups, 65536).ok(), expected, "{users}");
        }
    }
}
