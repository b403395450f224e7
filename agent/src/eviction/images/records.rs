//! The runtime's images, and when each was last used. Nothing here touches the runtime or the clock.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use k8s_openapi::api::core::v1::ContainerImage;
use nodectl_host::runtime::cri;
use tokio::time::Instant;

const MOST_NAMES_REPORTED: usize = 5;

#[derive(Default)]
pub struct ImageRecords {
    /// By id. `None` until the first survey.
    entries: Option<BTreeMap<String, Entry>>,
}

struct Entry {
    image: cri::Image,
    /// `None` for one that was there before the agent started.
    arrived: Option<Instant>,
    /// When it was last used, or else first seen.
    idle_since: Instant,
    is_in_use: bool,
}

pub struct Unused {
    pub image: cri::Image,
    pub idle: Duration,
}

impl ImageRecords {
    /// `in_use` has ids and complete names.
    pub fn update(&mut self, images: Vec<cri::Image>, in_use: &HashSet<String>, now: Instant) {
        let entry = |image: cri::Image| {
            let (arrived, idle_since) = match &self.entries {
                None => (None, now),
                Some(known) => known.get(&image.id).map_or((Some(now), now), |it| (it.arrived, it.idle_since)),
            };
            let is_in_use = is_among(&image, in_use);
            let idle_since = if is_in_use { now } else { idle_since };
            (image.id.clone(), Entry { image, arrived, idle_since, is_in_use })
        };
        self.entries = Some(images.into_iter().map(entry).collect());
    }

    /// Those that are neither used, pinned nor new: the longest idle first, and of equals the largest.
    pub fn unused(&self, minimum_age: Duration, now: Instant) -> Vec<Unused> {
        let is_old = |entry: &Entry| entry.arrived.is_none_or(|arrived| now - arrived >= minimum_age);
        let entries = self.entries().filter(|entry| !entry.is_in_use && !entry.image.pinned && is_old(entry));
        let mut unused: Vec<_> =
            entries.map(|it| Unused { image: it.image.clone(), idle: now - it.idle_since }).collect();
        unused.sort_by_key(|unused| Reverse((unused.idle, unused.image.size)));
        unused
    }

    /// For the Node's status, from which the scheduler learns where an image need not be pulled.
    pub fn largest(&self, most: Option<usize>) -> Vec<ContainerImage> {
        let mut images: Vec<_> = self.entries().map(|entry| &entry.image).collect();
        images.sort_by_key(|image| Reverse(image.size));
        let describe = |image: &cri::Image| ContainerImage {
            names: Some(image.repo_digests.iter().chain(&image.repo_tags).take(MOST_NAMES_REPORTED).cloned().collect()),
            size_bytes: image.size.try_into().ok(),
        };
        images.into_iter().take(most.unwrap_or(usize::MAX)).map(describe).collect()
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().flat_map(BTreeMap::values)
    }
}

pub fn is_among(image: &cri::Image, names: &HashSet<String>) -> bool {
    [&image.id].into_iter().chain(&image.repo_tags).chain(&image.repo_digests).any(|name| names.contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn image(id: &str, size: u64) -> cri::Image {
        cri::Image {
            id: id.into(),
            size,
            repo_tags: vec![format!("{id}:1")],
            pinned: id == "pinned",
            ..Default::default()
        }
    }

    #[test]
    fn the_longest_idle_go_first_and_the_new_not_at_all() {
        let (mut records, start) = (ImageRecords::default(), Instant::now());
        let steps = [
            (0, "pinned once always old", "once always:1", "old"),
            (10, "pinned once always old new", "once always", "old"),
            (20, "pinned once always old new", "always", "old once"),
            (70, "pinned always old new", "always", "old new"),
            (80, "pinned once always new", "", "new always"),
        ];
        for (second, present, in_use, expected) in steps {
            let now = start + Duration::from_secs(second);
            let images = present.split(' ').map(|id| image(id, 1)).collect();
            records.update(images, &in_use.split(' ').map(String::from).collect(), now);
            let unused: Vec<_> =
                records.unused(Duration::from_secs(60), now).into_iter().map(|it| it.image.id).collect();
            assert_eq!(unused.join(" "), expected, "at {second}");
        }
    }

    #[test]
    fn the_status_lists_the_largest() {
        let mut records = ImageRecords::default();
        let many_names = cri::Image { repo_digests: vec!["b@1".into(); 9], ..image("b", 30) };
        records.update(vec![image("a", 10), many_names, image("c", 20)], &HashSet::new(), Instant::now());
        for (most, expected) in [(None, &[30, 20, 10][..]), (Some(2), &[30, 20]), (Some(0), &[])] {
            assert_eq!(records.largest(most).iter().filter_map(|it| it.size_bytes).collect::<Vec<_>>(), expected);
        }
        assert_eq!(records.largest(None)[0].names.as_ref().unwrap().len(), 5);
    }
}
