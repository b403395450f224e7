//! A provider's answers, for as long and for as many images as it has said.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;

use crate::images::logins::Entries;

#[derive(Clone, Copy, Deserialize)]
pub enum KeyType {
    Image,
    Registry,
    Global,
}

/// By whose they are, and what they are for.
#[derive(Default)]
pub struct Cache(Mutex<HashMap<(String, String), Remembered>>);

struct Remembered {
    entries: Entries,
    at: Instant,
    life: Duration,
}

impl Cache {
    pub fn recall(&self, whose: &str, image: &str) -> Option<Entries> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|_, it| it.at.elapsed() < it.life);
        let mut keys = [KeyType::Image, KeyType::Registry, KeyType::Global].into_iter().map(|it| key(whose, image, it));
        keys.find_map(|key| Some(known.get(&key)?.entries.clone()))
    }

    pub fn remember(&self, whose: &str, image: &str, kind: KeyType, entries: Entries, life: Duration) {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.insert(key(whose, image, kind), Remembered { entries, at: Instant::now(), life });
    }
}

fn key(whose: &str, image: &str, kind: KeyType) -> (String, String) {
    let scope = match kind {
        KeyType::Image => image,
        KeyType::Registry => image.split('/').next().unwrap_or(image),
        KeyType::Global => "",
    };
    (whose.into(), scope.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_reaches_as_far_as_it_says_and_never_to_another_account() {
        for (kind, life, expected) in [
            (KeyType::Image, Duration::MAX, [true, false, false]),
            (KeyType::Registry, Duration::MAX, [true, true, false]),
            (KeyType::Global, Duration::MAX, [true; 3]),
            (KeyType::Global, Duration::ZERO, [false; 3]),
        ] {
            let cache = Cache::default();
            cache.remember("mine", "r.test/a", kind, Entries::new(), life);
            assert_eq!(["r.test/a", "r.test/b", "s.test/a"].map(|it| cache.recall("mine", it).is_some()), expected);
            assert!(cache.recall("yours", "r.test/a").is_none());
        }
    }
}
