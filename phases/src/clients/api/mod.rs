//! The Kubernetes API: reading, changing and watching objects. In a dry run, a change is only told.

mod editing;
mod sending;

use std::pin::pin;

use anyhow::{Context, Result};
use futures::StreamExt;
use futures::future::try_join_all;
use k8s_openapi::api::core::v1::{ConfigMap, Pod};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use k8s_openapi::apimachinery::pkg::version::Info;
use kube::api::{
    ApiResource, DeleteParams, DynamicObject, GetParams, ListParams, Patch, PatchParams, PostParams, WatchParams,
};
use kube::core::{GroupVersionKind, ObjectList, Request, WatchEvent};
use kube::{Client, Resource, ResourceExt};
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::stored::Entry;
use nodectl_host::api;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use self::sending::Refusal;
use self::sending::cause;
use crate::runner::Step;
use crate::waiting::{Poll, until};

const PAGE_LENGTH: u32 = 500;

/// A kind of object that is known at compile time.
pub trait Typed: Resource<DynamicType = ()> + DeserializeOwned + Clone {}
impl<K: Resource<DynamicType = ()> + DeserializeOwned + Clone> Typed for K {}

#[derive(Clone)]
pub struct Api {
    /// None for a cluster that only a dry run has made.
    client: Option<Client>,
    server: String,
    retry_for: Duration,
    is_dry_run: bool,
}

#[derive(Deserialize)]
struct Page<T> {
    metadata: ListMeta,
    items: Option<Vec<T>>,
}

impl Api {
    pub async fn connect(kubeconfig: &Kubeconfig, retry_for: Duration, is_dry_run: bool) -> Result<Self> {
        let client = async { api::client(api::settings_of(kubeconfig).await?) };
        let client = client.await.context("cannot use the kubeconfig")?;
        Ok(Self { client: Some(client), server: kubeconfig.cluster()?.server.clone(), retry_for, is_dry_run })
    }

    #[deprecated(note = "renamed to `retrying_for`")]
    pub fn with_patience(&self, retry_for: Duration) -> Self {
        self.retrying_for(retry_for)
    }

    pub fn retrying_for(&self, retry_for: Duration) -> Self {
        Self { retry_for, ..self.clone() }
    }

    pub fn imagined() -> Self {
        Self { client: None, server: String::new(), retry_for: Duration::default(), is_dry_run: true }
    }

    pub async fn get<K: Typed>(&self, step: &Step, namespace: Option<&str>, name: &str) -> Result<Option<K>> {
        let request = || of::<K>(namespace).get(name, &GetParams::default());
        absent_is_none(self.send(step, request).await).with_context(|| format!("cannot read {} {name}", K::kind(&())))
    }

    /// One key of a ConfigMap in `kube-system`.
    pub async fn entry(&self, step: &Step, entry: Entry) -> Result<Option<String>> {
        let config_map = self.get::<ConfigMap>(step, Some(SYSTEM_NAMESPACE), entry.config_map).await?;
        Ok(config_map.and_then(|config_map| config_map.data?.remove(entry.key)))
    }

    pub async fn list<K: Typed>(&self, step: &Step, namespace: Option<&str>, which: &ListParams) -> Result<Vec<K>> {
        let list: Result<Option<ObjectList<K>>> = self.send(step, || of::<K>(namespace).list(which)).await;
        Ok(list.with_context(|| format!("cannot list {}", K::plural(&())))?.map(|list| list.items).unwrap_or_default())
    }

    /// Hands over every object of a kind as a `T`, a page at a time, so that memory does not grow with their number.
    pub async fn each<K: Typed, T: DeserializeOwned>(&self, step: &Step, mut take: impl FnMut(T)) -> Result<()> {
        let mut which = ListParams::default().limit(PAGE_LENGTH);
        loop {
            let page = self.send::<Page<T>>(step, || of::<K>(None).list(&which)).await;
            let Some(page) = page.with_context(|| format!("cannot list {}", K::plural(&())))? else { return Ok(()) };
            page.items.into_iter().flatten().for_each(&mut take);
            which.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if which.continue_token.is_none() {
                return Ok(());
            }
        }
    }

    /// That of whichever API server answers.
    pub async fn version(&self, step: &Step) -> Result<String> {
        let request =
            || http::Request::get("/version").body(Vec::new()).map_err(kube::core::request::Error::BuildRequest);
        let info = self.send::<Info>(step, request).await.context("cannot ask the API server for its version")?;
        Ok(info.unwrap_or_default().git_version)
    }

    /// Gives the object the fields that `object` has, making it if need be. Fields that others set stay.
    pub async fn apply(&self, step: &Step, object: &Value) -> Result<Value> {
        let (collection, kind, name) = address_of(object);
        if self.only_says(step, || format!("apply {kind} {name}")) {
            return Ok(object.clone());
        }
        let request = || collection.patch(name, &PatchParams::apply("nodectl").force(), &Patch::Apply(object));
        Ok(self.send(step, request).await.with_context(|| format!("cannot apply {kind} {name}"))?.unwrap_or_default())
    }

    pub async fn apply_all(&self, step: &Step, objects: &[Value]) -> Result<()> {
        try_join_all(objects.iter().map(|object| self.apply(step, object))).await.map(drop)
    }

    /// Merges into an object the patch that `change` makes from it, starting over if another wrote in between.
    pub async fn update<K: Typed>(&self, step: &Step, name: &str, change: impl Fn(&K) -> Value) -> Result<()> {
        let what = format!("{} {name}", K::kind(&()));
        if self.only_says(step, || format!("update {what}")) {
            return Ok(());
        }
        let attempt = async || {
            let Some(current) = self.get::<K>(step, None, name).await? else {
                step.waiting(format!("waiting for {what} to appear"));
                return Ok(Poll::NotYet("it does not exist".into()));
            };
            let mut patch = change(&current);
            patch["metadata"]["resourceVersion"] = current.meta().resource_version.clone().into();
            let request = || of::<K>(None).patch(name, &PatchParams::default(), &Patch::Merge(&patch));
            match self.send::<Value>(step, request).await {
                Err(error) if Refusal::code_of(&error) == Some(409) => Ok(Poll::NotYet(error.to_string())),
                result => result.map(|_| Poll::Done(())),
            }
        };
        let result = until(self.retry_for, attempt).await.and_then(|done| done.map_err(anyhow::Error::msg));
        result.with_context(|| format!("cannot update {what}"))
    }

    /// Deletes an object, and says whether there was one.
    pub async fn delete<K: Typed>(&self, step: &Step, namespace: Option<&str>, name: &str) -> Result<bool> {
        let what = format!("{} {name}", K::kind(&()));
        if self.only_says(step, || format!("delete {what}")) {
            return Ok(self.get::<K>(step, namespace, name).await?.is_some());
        }
        let deleted = self.send::<Value>(step, || of::<K>(namespace).delete(name, &DeleteParams::default())).await;
        Ok(absent_is_none(deleted).with_context(|| format!("cannot delete {what}"))?.is_some())
    }

    /// Asks once that a pod be evicted. It gives the reason if that is not allowed yet, as under a disruption budget.
    pub async fn evict(&self, pod: &Pod) -> Result<Option<String>> {
        let Some(client) = self.client.as_ref().filter(|_| !self.is_dry_run) else { return Ok(None) };
        let (name, options) = (pod.name_any(), json!({"preconditions": {"uid": pod.uid()}}));
        let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}, "deleteOptions": options});
        let pods = of::<Pod>(pod.metadata.namespace.as_deref());
        let request =
            pods.create_subresource("eviction", &name, &PostParams::default(), eviction.to_string().into())?;
        Ok(match client.request::<Value>(request).await {
            Ok(_) => None,
            Err(kube::Error::Api(status)) if [404, 409].contains(&status.code) => None,
            Err(kube::Error::Api(status)) => {
                let detail = status.details.and_then(|details| details.causes.into_iter().next());
                Some(detail.map_or(status.message, |cause| cause.message))
            }
            Err(error) => Some(cause(error)),
        })
    }

    /// Watches an object until `obstacle` finds none. At the deadline, the inner error is the last obstacle.
    pub async fn watch_until<K: Typed>(
        &self,
        namespace: Option<&str>,
        name: &str,
        limit: Duration,
        obstacle: impl Fn(&K) -> Option<String>,
    ) -> Result<Result<(), String>> {
        let Some(client) = self.client.as_ref().filter(|_| !self.is_dry_run) else { return Ok(Ok(())) };
        let which = WatchParams::default().fields(&format!("metadata.name={name}"));
        let mut last = format!("{} {name} does not exist", K::kind(&()));
        let watch = async || {
            let events = match client.request_events::<K>(of::<K>(namespace).watch(&which, "")?).await {
                Ok(events) => events,
                Err(error) => {
                    last = cause(error);
                    return Ok(Poll::NotYet(String::new()));
                }
            };
            let mut events = pin!(events);
            while let Some(event) = events.next().await {
                match event {
                    Ok(WatchEvent::Added(object) | WatchEvent::Modified(object)) => match obstacle(&object) {
                        Some(found) => last = found,
                        None => return Ok(Poll::Done(())),
                    },
                    Ok(WatchEvent::Error(status)) => last = status.message,
                    Ok(_) => {}
                    Err(_) => break,
                }
            }
            Ok(Poll::NotYet(String::new()))
        };
        Ok(until(limit, watch).await?.map_err(|_| last))
    }

    fn only_says(&self, step: &Step, what: impl FnOnce() -> String) -> bool {
        if self.is_dry_run {
            step.note(format!("would {}", what()));
        }
        self.is_dry_run
    }
}

fn of<K: Typed>(namespace: Option<&str>) -> Request {
    Request::new(K::url_path(&(), namespace))
}

/// The collection that an object is in, its kind and its name.
fn address_of(object: &Value) -> (Request, &str, &str) {
    let [api_version, kind, name] =
        [&object["apiVersion"], &object["kind"], &object["metadata"]["name"]].map(|it| it.as_str().unwrap_or_default());
    let (group, version) = api_version.rsplit_once('/').unwrap_or(("", api_version));
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind));
    (Request::new(DynamicObject::url_path(&resource, object["metadata"]["namespace"].as_str())), kind, name)
}

fn absent_is_none<T>(result: Result<Option<T>>) -> Result<Option<T>> {
    match result {
        Err(error) if Refusal::code_of(&error) == Some(404) => Ok(None),
        result => result,
    }
}
