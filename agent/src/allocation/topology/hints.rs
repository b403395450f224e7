//! The sets of NUMA nodes that could provide a resource, and what those of several resources have in common.

use std::collections::BTreeSet;

use nodectl_cluster::kubelet::IdSet;

/// Those of one resource, the narrowest first.
pub type Hints = Vec<Hint>;

pub struct Hint {
    pub nodes: IdSet,
    /// Fewer nodes would not do, even on an idle machine.
    pub is_preferred: bool,
}

/// A compromise compares each with each. That is all there are on a machine with eight NUMA nodes.
const MOST_COMPARED: usize = 255;

/// The narrowest first, and among equals those of the lowest nodes. None is empty.
pub fn subsets<'a>(nodes: impl Iterator<Item = &'a u16>) -> Vec<IdSet> {
    let mut sets = vec![IdSet::default()];
    for &node in nodes {
        let with_it: Vec<_> = sets.iter().map(|set| set.iter().copied().chain([node]).collect()).collect();
        sets.extend(with_it);
    }
    sets.sort_by_key(|set| set.len());
    sets.split_off(1)
}

pub fn hints_among<'a>(
    nodes: impl Iterator<Item = &'a u16>,
    fits_ever: impl Fn(&IdSet) -> bool,
    fits_now: impl Fn(&IdSet) -> bool,
) -> Hints {
    let sets = subsets(nodes);
    let fewest = sets.iter().find(|nodes| fits_ever(nodes)).map(|nodes| nodes.len());
    sets.into_iter().filter(fits_now).map(|nodes| Hint { is_preferred: Some(nodes.len()) == fewest, nodes }).collect()
}

pub fn preferred_by_all(all: &[Hints]) -> impl Iterator<Item = &IdSet> {
    let sets: Vec<BTreeSet<_>> = all.iter().map(|hints| preferred(hints).collect()).collect();
    all.iter().take(1).flat_map(preferred).filter(move |nodes| sets.iter().all(|set| set.contains(nodes)))
}

/// What one hint of each resource has in common, as near as can be to the width that the most demanding one needs.
pub fn compromise(all: &[Hints]) -> Option<IdSet> {
    let mut each = all.iter().filter(|hints| !hints.is_empty()).map(|hints| hints.iter().take(MOST_COMPARED));
    let needed = each.clone().filter_map(|mut hints| Some(hints.next()?.nodes.len())).max()?;
    let mut common: BTreeSet<IdSet> = each.next()?.map(|hint| hint.nodes.clone()).collect();
    for hints in each {
        let shared =
            hints.flat_map(|hint| common.iter().map(|nodes| nodes.intersection(&hint.nodes).copied().collect()));
        common = shared.filter(|nodes: &IdSet| !nodes.is_empty()).collect();
    }
    common.into_iter().min_by_key(|nodes| (nodes.len() > needed, nodes.len().abs_diff(needed)))
}

fn preferred(hints: &Hints) -> impl Iterator<Item = &IdSet> {
    hints.iter().filter(|hint| hint.is_preferred).map(|hint| &hint.nodes)
}
