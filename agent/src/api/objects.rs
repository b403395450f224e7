//! The ConfigMaps and Secrets that pods use. An object has one watch, for as long as any pod subscribes to it.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use anyhow::{Context, Result};
use futures::StreamExt;
use futures::stream::{self, BoxStream};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{Api, explain, is_outage};
use crate::backoff::Backoff;
use crate::waiting::changed;

const FIRST_LIST_TIMEOUT: Duration = Duration::from_secs(10);

pub type Data = BTreeMap<String, Vec<u8>>;
/// `None` where the object does not exist.
pub type Content = Option<Arc<Data>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    ConfigMap,
    Secret,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Reference {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let kind = match self.kind {
            Kind::ConfigMap => "configmap",
            Kind::Secret => "secret",
        };
        write!(formatter, "{kind} {:?}", self.name)
    }
}

#[derive(Clone)]
pub struct Objects {
    api: Api,
    /// In place of a watch.
    poll_interval: Option<Duration>,
    watches: Arc<Mutex<HashMap<Reference, Weak<Watch>>>>,
    /// What was last fetched for each pod, by its uid.
    fetched: Arc<Mutex<BTreeMap<String, HashMap<Reference, Content>>>>,
}

struct Watch {
    /// `None` until the first list.
    content: watch::Receiver<Option<Content>>,
    _task: AbortOnDropHandle<()>,
}

pub struct Subscription {
    content: watch::Receiver<Option<Content>>,
    _watch: Arc<Watch>,
}

impl Objects {
    pub fn new(api: Api) -> Self {
        Self { api, poll_interval: None, watches: Arc::default(), fetched: Arc::default() }
    }

    pub fn polling(self, poll_interval: Option<Duration>) -> Self {
        Self { poll_interval, ..self }
    }

    /// Reads an object once, for a use that never looks again. A ConfigMap's binary data is left out.
    pub async fn fetch(&self, reference: &Reference) -> Result<Content> {
        self.get(reference).await.map_err(explain).with_context(|| format!("cannot read {reference}"))
    }

    /// The same, but in an outage a pod gets what it got last time, so that its containers can restart.
    pub async fn fetch_for(&self, pod_uid: &str, reference: &Reference) -> Result<Content> {
        let content = match self.get(reference).await {
            Err(error) if is_outage(&error) => {
                lock(&self.fetched).get(pod_uid).and_then(|known| known.get(reference).cloned()).ok_or(error)
            }
            answer => answer,
        };
        let content = content.map_err(explain).with_context(|| format!("cannot read {reference}"))?;
        lock(&self.fetched).entry(pod_uid.into()).or_default().insert(reference.clone(), content.clone());
        Ok(content)
    }

    pub fn forget(&self, pod_uid: &str) {
        lock(&self.fetched).remove(pod_uid);
    }

    async fn get(&self, reference: &Reference) -> kube::Result<Content> {
        self.get_as(reference, |map| config_map_data(ConfigMap { binary_data: None, ..map })).await
    }

    async fn get_as(&self, reference: &Reference, data: fn(ConfigMap) -> Arc<Data>) -> kube::Result<Content> {
        let Reference { kind, namespace, name } = reference;
        let get = async |client| match kind {
            Kind::ConfigMap => Ok(kube::Api::namespaced(client, namespace).get_opt(name).await?.map(data)),
            Kind::Secret => Ok(kube::Api::namespaced(client, namespace).get_opt(name).await?.map(secret_data)),
        };
        self.api.request_as_authorized(get).await
    }

    pub fn subscribe(&self, reference: &Reference) -> Subscription {
        let mut watches = lock(&self.watches);
        watches.retain(|_, watch| watch.strong_count() > 0);
        let watch = watches.get(reference).and_then(Weak::upgrade).unwrap_or_else(|| Arc::new(self.watch(reference)));
        watches.insert(reference.clone(), Arc::downgrade(&watch));
        Subscription { content: watch.content.clone(), _watch: watch }
    }

    fn watch(&self, reference: &Reference) -> Watch {
        let (namespace, fields) = (reference.namespace.clone(), format!("metadata.name={}", reference.name));
        let mut contents = match (self.poll_interval, reference.kind) {
            (Some(interval), _) => self.poll(reference, interval),
            (None, Kind::ConfigMap) => {
                let changes = self.api.follow(move |client| kube::Api::namespaced(client, &namespace), fields);
                changes.map(|change| change.into_single().map(config_map_data)).boxed()
            }
            (None, Kind::Secret) => {
                let changes = self.api.follow(move |client| kube::Api::namespaced(client, &namespace), fields);
                changes.map(|change| change.into_single().map(secret_data)).boxed()
            }
        };
        let (sender, content) = watch::channel(None);
        let task = tokio::spawn(async move {
            while let Some(content) = contents.next().await {
                sender.send_replace(Some(content));
            }
        });
        Watch { content, _task: AbortOnDropHandle::new(task) }
    }

    fn poll(&self, reference: &Reference, interval: Duration) -> BoxStream<'static, Content> {
        let (objects, reference) = (Self::new(self.api.clone()), reference.clone());
        let pauses = stream::iter([Duration::ZERO]).chain(stream::repeat(interval));
        let read = move |pause| {
            let (objects, reference) = (objects.clone(), reference.clone());
            async move {
                sleep(pause).await;
                let backoff = Backoff::new(format!("cannot read {reference}"));
                backoff.until(|| objects.get_as(&reference, config_map_data)).await
            }
        };
        pauses.then(read).boxed()
    }
}

impl Subscription {
    pub async fn content(&mut self) -> Result<Content> {
        let listed = timeout(FIRST_LIST_TIMEOUT, self.content.wait_for(Option::is_some)).await;
        Ok(listed.context("the API server has not delivered it")??.clone().flatten())
    }

    pub async fn changed(&mut self) {
        changed(&mut self.content).await;
    }
}

fn lock<T>(map: &Mutex<T>) -> MutexGuard<'_, T> {
    map.lock().unwrap_or_else(PoisonError::into_inner)
}

fn config_map_data(map: ConfigMap) -> Arc<Data> {
    let text = map.data.into_iter().flatten().map(|(key, value)| (key, value.into_bytes()));
    Arc::new(text.chain(map.binary_data.into_iter().flatten().map(|(key, value)| (key, value.0))).collect())
}

fn secret_data(secret: Secret) -> Arc<Data> {
    Arc::new(secret.data.into_iter().flatten().map(|(key, value)| (key, value.0)).collect())
}
