//! Events, as `kubectl describe` shows them. Recording one never blocks, and a repeat raises a count.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::{Event, EventSource, ObjectReference};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::{ObjectMeta, Patch, PatchParams, PostParams};
use nodectl_cluster::names::NodeName;
use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};
use tracing::{debug, warn};

use super::{Api, code, is_overload};
use crate::backoff::Backoff;
use crate::pacing::Pacing;
use crate::rate_limit::RateLimit;

/// The name that tools filter on for a node's events.
const COMPONENT: &str = "kubelet";
const QUEUE_LENGTH: usize = 1000;
/// A pod's start and its status should not compete with the events that describe them.
const HOLD: Duration = Duration::from_millis(250);
/// Repeats within this time are counted, and sent with the next one.
const REPEAT_INTERVAL: SignedDuration = SignedDuration::from_secs(30);
const MEMORY: SignedDuration = SignedDuration::from_mins(10);
/// A message may differ each time, as a probe's output does. Past this many for one reason, the rest are one event.
const MOST_MESSAGES: usize = 25;

type Annotations = BTreeMap<String, String>;

#[derive(Clone)]
pub struct Events {
    node: Arc<NodeName>,
    queue: mpsc::Sender<Box<Record>>,
}

struct Record {
    about: ObjectReference,
    kind: &'static str,
    reason: String,
    message: String,
    annotations: Annotations,
    at: Timestamp,
    due: Instant,
}

impl Events {
    /// The recorder, and the task that sends what it records.
    pub fn new(
        api: Api,
        node: &NodeName,
        pacing: Arc<Pacing>,
        limit: RateLimit,
    ) -> (Self, impl Future<Output = ()> + use<>) {
        let (queue, records) = mpsc::channel(QUEUE_LENGTH);
        (
            Self { node: Arc::new(node.clone()), queue },
            Sink { api, node: node.to_string(), pacing, limit, series: HashMap::new(), swept: Timestamp::MIN }
                .run(records),
        )
    }

    /// What the node's own events are about. `kubectl describe node` finds them by the name in place of the uid.
    pub fn node(&self) -> ObjectReference {
        let name = Some(self.node.to_string());
        ObjectReference { kind: Some("Node".into()), uid: name.clone(), name, ..Default::default() }
    }

    pub fn normal(&self, about: ObjectReference, reason: &str, message: impl Into<String>) {
        self.record(about, "Normal", reason, message.into(), Annotations::new());
    }

    pub fn warning(&self, about: ObjectReference, reason: &str, message: impl Into<String>) {
        self.record(about, "Warning", reason, message.into(), Annotations::new());
    }

    pub fn annotated_warning(&self, about: ObjectReference, reason: &str, message: &str, annotations: Annotations) {
        self.record(about, "Warning", reason, message.into(), annotations);
    }

    fn record(
        &self,
        about: ObjectReference,
        kind: &'static str,
        reason: &str,
        message: String,
        annotations: Annotations,
    ) {
        let (at, due) = (Timestamp::now(), Instant::now() + HOLD);
        let record = Record { about, kind, reason: reason.into(), message, annotations, at, due };
        if self.queue.try_send(Box::new(record)).is_err() {
            debug!("dropping a {reason} event: too many are waiting for the API server");
        }
    }
}

struct Sink {
    api: Api,
    node: String,
    pacing: Arc<Pacing>,
    limit: RateLimit,
    /// By subject and reason, and then by message but for those that are combined.
    series: HashMap<String, HashMap<Option<String>, Series>>,
    /// When the old ones were last forgotten.
    swept: Timestamp,
}

struct Series {
    name: String,
    count: i32,
    first: Timestamp,
    sent: Timestamp,
}

impl Sink {
    async fn run(mut self, mut records: mpsc::Receiver<Box<Record>>) {
        while let Some(record) = records.recv().await {
            sleep_until(record.due).await;
            self.pacing.defer(record.due).await;
            let Some(event) = self.count(*record) else { continue };
            self.limit.turn().await;
            let mut backoff = Backoff::new("cannot send an event");
            // Only a server that is away or overloaded is worth waiting for. Any other answer settles it.
            while let Err(error) = self.send(&event).await {
                if code(&error).is_some() && !is_overload(&error) {
                    debug!("an event was refused: {error}");
                    break;
                }
                sleep(backoff.failed(&error)).await;
            }
        }
    }

    /// The event to send, unless its like was sent a moment ago.
    fn count(&mut self, record: Record) -> Option<Event> {
        let Record { about, kind, reason, mut message, annotations, at, due: _ } = record;
        let subject = about.name.clone().unwrap_or_default();
        self.sweep(at);
        let similar = self.series.entry(format!("{:?}{:?}{reason}", about.uid, about.field_path)).or_default();
        let mut key = Some(message.clone());
        if similar.keys().flatten().count() >= MOST_MESSAGES && !similar.contains_key(&key) {
            (key, message) = (None, format!("(combined from similar events): {message}"));
        }
        let series = similar.entry(key).or_insert_with(|| {
            let stem = subject.get(..200).unwrap_or(&subject).trim_end_matches(['.', '-']);
            Series { name: format!("{stem}.{:x}", at.as_nanosecond()), count: 0, first: at, sent: at }
        });
        series.count = series.count.saturating_add(1);
        if series.count > 1 && at.duration_since(series.sent) < REPEAT_INTERVAL {
            return None;
        }
        series.sent = at;
        if kind == "Warning" && series.count == 1 {
            warn!("{subject}: {reason}: {message}");
        }
        let namespace = about.namespace.clone().or_else(|| Some("default".into()));
        let annotations = Some(annotations).filter(|annotations| !annotations.is_empty());
        Some(Event {
            metadata: ObjectMeta { name: Some(series.name.clone()), namespace, annotations, ..Default::default() },
            involved_object: about,
            type_: Some(kind.into()),
            reason: Some(reason),
            message: Some(message),
            count: Some(series.count),
            first_timestamp: Some(Time(series.first)),
            last_timestamp: Some(Time(at)),
            source: Some(EventSource { component: Some(COMPONENT.into()), host: Some(self.node.clone()) }),
            reporting_component: Some(COMPONENT.into()),
            reporting_instance: Some(self.node.clone()),
            ..Default::default()
        })
    }

    fn sweep(&mut self, now: Timestamp) {
        if now.duration_since(self.swept).abs() >= REPEAT_INTERVAL {
            self.swept = now;
            self.series.retain(|_, similar| {
                similar.retain(|_, series| now.duration_since(series.sent) < MEMORY);
                !similar.is_empty()
            });
        }
    }

    async fn send(&self, event: &Event) -> kube::Result<Event> {
        let ObjectMeta { name, namespace, .. } = &event.metadata;
        let exchange = async |client| {
            let events = kube::Api::<Event>::namespaced(client, namespace.as_deref().unwrap_or_default());
            if event.count > Some(1) {
                let Event { count, last_timestamp, message, .. } = event;
                let patch = Patch::Merge(json!({"count": count, "lastTimestamp": last_timestamp, "message": message}));
                match events.patch(name.as_deref().unwrap_or_default(), &PatchParams::default(), &patch).await {
                    Err(error) if code(&error) == Some(404) => {}
                    answer => return answer,
                }
            }
            events.create(&PostParams::default(), event).await
        };
        self.api.request(exchange).await
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::watch;

    use super::*;

    #[test]
    fn messages_that_never_repeat_end_up_in_one_event() {
        let (api, pacing) = (Api::new(watch::channel(None).1), Arc::new(Pacing::for_this_machine()));
        let mut sink = Sink {
            api,
            node: "n".into(),
            pacing,
            limit: RateLimit::default(),
            series: HashMap::new(),
            swept: Timestamp::MIN,
        };
        let mut tell = |reason: &str, second: i64| {
            sink.count(Record {
                about: ObjectReference::default(),
                kind: "Warning",
                reason: reason.into(),
                message: second.to_string(),
                annotations: Annotations::new(),
                at: Timestamp::from_second(second).unwrap(),
                due: Instant::now(),
            })
        };
        let sent: Vec<_> = (0..60).filter_map(|second| tell("Unhealthy", second)).collect();
        let [first, again] = &sent[MOST_MESSAGES..] else { panic!("{} were sent", sent.len()) };
        assert_eq!((&again.metadata.name, again.count), (&first.metadata.name, Some(31)));
        assert_eq!(again.message.as_deref(), Some("(combined from similar events): 55"));
        assert_eq!(tell("Killing", 60).unwrap().message.as_deref(), Some("60"));
        assert_eq!(tell("Unhealthy", 700).unwrap().message.as_deref(), Some("700"));
    }
}
