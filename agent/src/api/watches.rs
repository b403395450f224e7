//! Watches that last through outages and new certificates. The library pages a list, and lists again after 410 Gone.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Client, Resource};
use serde::de::DeserializeOwned;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::{Api, RETRY_AFTER, is_overload};
use crate::backoff::{Backoff, pause_after};
use crate::waiting::{changed, found};

/// The longest that the library allows. The next watch resumes where this one ended.
const WATCH_SECONDS: u32 = 290;
/// Longer than a failing request takes. A watch that was quiet for this long was at work, with nothing to tell.
const SOUND: Duration = Duration::from_secs(90);

/// What a watch has to tell.
pub enum Change<T> {
    /// All that there is. It comes first, and again whenever the watch has lost its place.
    Listed(Vec<T>),
    Applied(T),
    Deleted(T),
}

pub struct WatchOptions<K, T> {
    pub config: watcher::Config,
    /// Makes each object, as it arrives, into what is kept of it.
    pub keep: fn(K) -> T,
    /// What the log says of a failure.
    pub complaint: String,
    /// How long to rest after a failure, given the time since the first in a row.
    pub pause: fn(&watcher::Error, Duration) -> Duration,
}

impl Api {
    /// Follows the objects that match a field selector. It never ends.
    pub fn follow<K>(
        &self,
        scope: impl Fn(Client) -> kube::Api<K> + Send + 'static,
        fields: String,
    ) -> BoxStream<'static, Change<K>>
    where
        K: Resource<DynamicType = ()> + Clone + DeserializeOwned + Debug + Send + 'static,
    {
        let options = WatchOptions {
            config: watcher::Config::default().fields(&fields),
            keep: |mut object: K| {
                object.meta_mut().managed_fields = None;
                object
            },
            complaint: format!("cannot watch {} ({fields})", K::plural(&())),
            pause: |_, failing_for| pause_after(failing_for),
        };
        self.follow_on(options, scope)
    }

    pub fn follow_on<K, T: Send + 'static>(
        &self,
        WatchOptions { config, keep, complaint, pause }: WatchOptions<K, T>,
        scope: impl Fn(Client) -> kube::Api<K> + Send + 'static,
    ) -> BoxStream<'static, Change<T>>
    where
        K: Resource + Clone + DeserializeOwned + Debug + Send + 'static,
    {
        let follower = Follower {
            clients: self.clients.clone(),
            open: Box::new(move |client| watcher(scope(client), config.clone().timeout(WATCH_SECONDS)).boxed()),
            events: None,
            backoff: Backoff::new(complaint),
            keep,
            pause,
        };
        stream::unfold(follower, |mut follower| async { Some((follower.next().await, follower)) }).boxed()
    }
}

impl<T> Change<T> {
    /// The state of the one object that a watch by name is about.
    pub fn into_single(self) -> Option<T> {
        match self {
            Self::Listed(mut objects) => objects.pop(),
            Self::Applied(object) => Some(object),
            Self::Deleted(_) => None,
        }
    }
}

impl<K: Ord, V: PartialEq> Change<(K, V)> {
    /// Says whether `known` changed. It is none until there has been a whole list.
    pub fn record_in(self, known: &mut Option<BTreeMap<K, V>>) -> bool {
        match (self, known) {
            (Self::Listed(all), known) => {
                *known = Some(all.into_iter().collect());
                true
            }
            (Self::Applied((key, value)), Some(known)) if known.get(&key) != Some(&value) => {
                known.insert(key, value);
                true
            }
            (Self::Deleted((key, _)), Some(known)) => known.remove(&key).is_some(),
            _ => false,
        }
    }
}

type Events<K> = BoxStream<'static, watcher::Result<Event<K>>>;

struct Follower<K, T> {
    clients: watch::Receiver<Option<Client>>,
    open: Box<dyn Fn(Client) -> Events<K> + Send>,
    events: Option<Events<K>>,
    backoff: Backoff,
    keep: fn(K) -> T,
    pause: fn(&watcher::Error, Duration) -> Duration,
}

impl<K, T> Follower<K, T> {
    async fn next(&mut self) -> Change<T> {
        let (keep, mut listed) = (self.keep, Vec::new());
        let change = loop {
            match self.next_event().await {
                Event::Init => listed.clear(),
                Event::InitApply(object) => listed.push(keep(object)),
                Event::InitDone => break Change::Listed(listed),
                Event::Apply(object) => break Change::Applied(keep(object)),
                Event::Delete(object) => break Change::Deleted(keep(object)),
            }
        };
        self.backoff.reset();
        change
    }

    async fn next_event(&mut self) -> Event<K> {
        loop {
            let Some(events) = &mut self.events else {
                let client = found(&mut self.clients, Option::clone).await;
                self.events = Some((self.open)(client));
                continue;
            };
            let asked = Instant::now();
            let answer = tokio::select! {
                answer = events.next() => answer,
                () = changed(&mut self.clients) => None,
            };
            let has_new_client = match answer {
                Some(Ok(event)) => return event,
                Some(Err(error)) => {
                    if asked.elapsed() > SOUND {
                        self.backoff.reset();
                    }
                    self.backoff.failed(&error);
                    let pause = self.pause_after(&error);
                    timeout(pause, changed(&mut self.clients)).await.is_ok()
                }
                None => true,
            };
            if has_new_client {
                self.events = None;
                self.backoff.reset();
            }
        }
    }

    /// A server that has just started says 429 until its cache is filled, which in a small cluster takes a moment.
    fn pause_after(&self, error: &watcher::Error) -> Duration {
        use watcher::Error::{InitialListFailed, WatchStartFailed};
        let waited = self.backoff.waited();
        let is_shed = matches!(error, InitialListFailed(cause) | WatchStartFailed(cause) if is_overload(cause));
        (self.pause)(error, waited).max(if is_shed { waited.min(RETRY_AFTER) } else { Duration::ZERO })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_list_or_a_real_change_is_news() {
        let mut known = None;
        let steps = [
            (Change::Applied(('a', 1)), false, None),
            (Change::Listed(vec![('a', 1)]), true, Some("a")),
            (Change::Applied(('a', 1)), false, Some("a")),
            (Change::Applied(('a', 9)), true, Some("a")),
            (Change::Applied(('b', 2)), true, Some("ab")),
            (Change::Listed(vec![('b', 2)]), true, Some("b")),
            (Change::Deleted(('b', 2)), true, Some("")),
        ];
        for (step, (change, is_news, names)) in steps.into_iter().enumerate() {
            assert_eq!(change.record_in(&mut known), is_news, "step {step}");
            assert_eq!(known.as_ref().map(|known| known.keys().collect::<String>()).as_deref(), names, "step {step}");
        }
    }
}
