//! The API server, which may not be there yet and whose client changes with the node's certificate.

mod events;
mod objects;

use std::fmt::Debug;
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{StreamExt, stream};
use kube::runtime::watcher;
use kube::{Client, Resource};
use serde::de::DeserializeOwned;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

pub use self::events::Events;
pub use self::objects::{Content, Data, Kind, Objects, Reference, Subscription};
use crate::patience::{Patience, changed};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// The longest that the library allows. The next watch resumes where this one ended.
pub const WATCH_SECONDS: u32 = 290;

#[derive(Clone)]
pub struct Api {
    clients: watch::Receiver<Option<Client>>,
}

/// What a watch has to tell.
pub enum Change<K> {
    /// All that there is. It comes first, and again whenever the watch has lost its place.
    Listed(Vec<K>),
    Applied(K),
    Deleted(K),
}

impl Api {
    pub fn new(clients: watch::Receiver<Option<Client>>) -> Self {
        Self { clients }
    }

    /// Makes one request, with a deadline that includes any wait for credentials.
    pub async fn request<T, F: Future<Output = kube::Result<T>>>(
        &self,
        send: impl FnOnce(Client) -> F,
    ) -> kube::Result<T> {
        let exchange = async { Box::pin(send(current(&mut self.clients.clone()).await)).await };
        timeout(REQUEST_TIMEOUT, exchange).await.unwrap_or_else(|_| {
            let credentials = self.clients.borrow().is_some();
            let cause = if credentials { "the API server does not answer" } else { "the node has no credentials yet" };
            Err(kube::Error::Service(cause.into()))
        })
    }

    /// Follows the objects that match a field selector, through outages and new certificates. It never ends.
    pub fn follow<K>(
        &self,
        scope: impl Fn(Client) -> kube::Api<K> + Send + 'static,
        fields: String,
    ) -> BoxStream<'static, Change<K>>
    where
        K: Resource<DynamicType = ()> + Clone + DeserializeOwned + Debug + Send + 'static,
    {
        let config = watcher::Config::default().fields(&fields).timeout(WATCH_SECONDS);
        let follower = Follower {
            clients: self.clients.clone(),
            patience: Patience::new(format!("cannot watch {} ({fields})", K::plural(&()))),
            open: Box::new(move |client| watcher(scope(client), config.clone()).boxed()),
            events: None,
        };
        stream::unfold(follower, |mut follower| async { Some((follower.next().await, follower)) }).boxed()
    }
}

impl<K> Change<K> {
    /// The state of the one object that a watch by name is about.
    pub fn into_single(self) -> Option<K> {
        match self {
            Self::Listed(mut objects) => objects.pop(),
            Self::Applied(object) => Some(object),
            Self::Deleted(_) => None,
        }
    }
}

/// The HTTP status with which the API server refused a request.
pub fn code(error: &kube::Error) -> Option<u16> {
    match error {
        kube::Error::Api(status) => Some(status.code),
        _ => None,
    }
}

/// Whether the request got no verdict, as opposed to a refusal.
fn is_outage(error: &kube::Error) -> bool {
    code(error).is_none_or(|code| code == 429 || code >= 500)
}

/// The API server's own sentence, without the structure that the client prints around it.
pub fn explain(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Api(status) => anyhow::anyhow!("{}", status.message),
        other => other.into(),
    }
}

type WatchEvents<K> = BoxStream<'static, watcher::Result<watcher::Event<K>>>;

struct Follower<K> {
    clients: watch::Receiver<Option<Client>>,
    open: Box<dyn Fn(Client) -> WatchEvents<K> + Send>,
    events: Option<WatchEvents<K>>,
    patience: Patience,
}

impl<K: Resource> Follower<K> {
    async fn next(&mut self) -> Change<K> {
        let slim = |mut object: K| {
            object.meta_mut().managed_fields = None;
            object
        };
        let mut listed = Vec::new();
        loop {
            let Some(events) = &mut self.events else {
                let client = current(&mut self.clients).await;
                self.events = Some((self.open)(client));
                continue;
            };
            let event = tokio::select! {
                event = events.next() => event,
                () = changed(&mut self.clients) => None,
            };
            let change = match event {
                Some(Ok(watcher::Event::InitDone)) => Change::Listed(listed),
                Some(Ok(watcher::Event::Apply(object))) => Change::Applied(slim(object)),
                Some(Ok(watcher::Event::Delete(object))) => Change::Deleted(slim(object)),
                pending => {
                    match pending {
                        Some(Ok(watcher::Event::InitApply(object))) => listed.push(slim(object)),
                        Some(Ok(_)) => listed.clear(),
                        Some(Err(error)) => sleep(self.patience.failed(&error)).await,
                        None => self.events = None,
                    }
                    continue;
                }
            };
            self.patience.reset();
            return change;
        }
    }
}

async fn current(clients: &mut watch::Receiver<Option<Client>>) -> Client {
    loop {
        if let Some(client) = clients.borrow_and_update().clone() {
            return client;
        }
        changed(clients).await;
    }
}
