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

use super::{Api, code};
use crate::pacing::Pacing;
use crate::patience::Patience;

/// The name that tools filter on for a node's events.
const COMPONENT: &str = "kubelet";
const QUEUE_LENGTH: usize = 1000;
/// A pod's start and its status should not compete with the events that describe them.
const HOLD: Duration = Duration::from_millis(250);
/// Repeats within this time are counted, and sent with the next one.
const REPEAT_INTERVAL: SignedDuration = SignedDuration::from_secs(30);
const MEMORY: SignedDuration = SignedDuration::from_mins(10);

type Annotations = BTreeMap<String, String>;

#[derive(Clone)]
pub struct Events {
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
    pub fn new(api: Api, node: &NodeName, pacing: Arc<Pacing>) -> (Self, impl Future<Output = ()> + use<>) {
        let (queue, records) = mpsc::channel(QUEUE_LENGTH);
        (Self { queue }, Sink { api, node: node.to_string(), pacing, series: HashMap::new() }.run(records))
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
    series: HashMap<String, Series>,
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
            let mut patience = Patience::new("cannot send an event");
            // An answer of any kind settles it: only an unreachable server is worth waiting for.
            while let Err(error) = self.send(&event).await {
                if code(&error).is_some() {
                    debug!("an event was refused: {error}");
                    break;
                }
                sleep(patience.failed(&error)).await;
            }
        }
    }

    /// The event to send, unless its like was sent a moment ago.
    fn count(&mut self, record: Record) -> Option<Event> {
        let Record { about, kind, reason, message, annotations, at, due: _ } = record;
        let subject = about.name.clone().unwrap_or_default();
        self.series.retain(|_, series| at.duration_since(series.sent) < MEMORY);
        let key = format!("{:?}{:?}{reason}{message}", about.uid, about.field_path);
        let series = self.series.entry(key).or_insert_with(|| {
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

    async fn send(&self, event: &Event) -> kube::Result<Event> {
        let ObjectMeta { name, namespace, .. } = &event.metadata;
        let exchange = async |client| {
            let events = kube::Api::<Event>::namespaced(client, namespace.as_deref().unwrap_or_default());
            if event.count > Some(1) {
                let patch = Patch::Merge(json!({"count": event.count, "lastTimestamp": event.last_timestamp}));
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
