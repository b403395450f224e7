//! A pod as a value, and all that follows from its spec alone. Nothing here does I/O.

pub mod affinity;
pub mod assignment;
pub mod budget;
pub mod claims;
pub mod downward;
pub mod env_file;
pub mod expansion;
mod failure;
mod grant;
pub mod hostname;
pub mod resources;
pub mod selinux;
pub mod size;
pub mod statuses;
pub mod sysctls;

use crate::root_dir;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use k8s_openapi::api::core::v1::{self, Container, ContainerStatus, ObjectReference, PodSpec, PodStatus};
use kube::api::ObjectMeta;

pub use self::failure::{EVICTED, Failure};
pub use self::grant::{Grant, HostPort};

/// The annotations by which the kubelet marks where a pod came from.
pub const SOURCE: &str = "kubernetes.io/config.source";
pub const HASH: &str = "kubernetes.io/config.hash";
pub const SEEN: &str = "kubernetes.io/config.seen";
pub const MIRROR: &str = "kubernetes.io/config.mirror";

/// The lowest priority of the system's own classes.
const SYSTEM_CRITICAL: i32 = 2_000_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PodSource {
    Api,
    /// A manifest on this node.
    File,
}

impl PodSource {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Api => "api",
            Self::File => "file",
        }
    }
}

/// The parts that every pod has are taken out of their `Option`s.
#[derive(Debug, Clone)]
pub struct Pod {
    pub uid: String,
    pub namespace: String,
    pub name: String,
    pub source: PodSource,
    pub metadata: ObjectMeta,
    pub spec: PodSpec,
    /// The spec's ephemeral containers, in the form of the others.
    pub ephemeral: Vec<Container>,
    /// The status as the API server has it.
    pub api_status: PodStatus,
    /// What an eviction has cut its grace period to.
    pub grace_override: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Init,
    /// An init container that keeps running.
    Sidecar,
    Main,
    /// Added to a running pod, in order to debug it. It runs once.
    Ephemeral,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RestartPolicy {
    Always,
    OnFailure,
    Never,
}

impl RestartPolicy {
    fn named(name: Option<&str>) -> Self {
        match name {
            Some("Never") => Self::Never,
            Some("OnFailure") => Self::OnFailure,
            _ => Self::Always,
        }
    }
}

impl Pod {
    pub fn new(pod: v1::Pod, source: PodSource) -> Self {
        let ephemeral = pod.spec.iter().flat_map(|spec| spec.ephemeral_containers.iter().flatten());
        // The API keeps the two types alike, but for the target.
        let as_container = |ephemeral| serde_json::to_value(ephemeral).and_then(serde_json::from_value).ok();
        let mut new = Self {
            ephemeral: ephemeral.filter_map(as_container).collect(),
            uid: pod.metadata.uid.clone().unwrap_or_default(),
            namespace: pod.metadata.namespace.clone().unwrap_or_default(),
            name: pod.metadata.name.clone().unwrap_or_default(),
            source,
            metadata: pod.metadata,
            spec: pod.spec.unwrap_or_default(),
            api_status: pod.status.unwrap_or_default(),
            grace_override: None,
        };
        // A list that was read has room for four at least, and each of these takes a kilobyte or two.
        new.spec.containers.shrink_to_fit();
        new.spec.volumes.iter_mut().for_each(Vec::shrink_to_fit);
        new.api_status.container_statuses.iter_mut().for_each(Vec::shrink_to_fit);
        new
    }

    /// The containers that it was made with, in the order of starting.
    pub fn members(&self) -> impl DoubleEndedIterator<Item = (Role, &Container)> {
        let role = |container: &Container| match container.restart_policy.as_deref() {
            Some("Always") => Role::Sidecar,
            _ => Role::Init,
        };
        let first = self.spec.init_containers.iter().flatten().map(move |container| (role(container), container));
        first.chain(self.spec.containers.iter().map(|container| (Role::Main, container)))
    }

    /// The ephemeral ones too.
    pub fn containers(&self) -> impl Iterator<Item = &Container> {
        self.members().map(|(_, container)| container).chain(&self.ephemeral)
    }

    /// The container whose processes the ephemeral one of this name is to see.
    pub fn target_of(&self, name: &str) -> Option<&str> {
        let ephemeral = self.spec.ephemeral_containers.iter().flatten().find(|ephemeral| ephemeral.name == name)?;
        ephemeral.target_container_name.as_deref().filter(|target| !target.is_empty())
    }

    /// The status of each, as the API server has it.
    pub fn reported_containers(&self) -> impl Iterator<Item = &ContainerStatus> {
        statuses::of_containers(&self.api_status)
    }

    pub fn container(&self, name: &str) -> Option<&Container> {
        self.containers().find(|container| container.name == name)
    }

    pub fn full_name(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata.annotations.as_ref()?.get(key).map(String::as_str)
    }

    /// With those that the kubelet adds to a pod of the API's. A static pod has them already.
    pub fn annotations_on_node(&self) -> BTreeMap<String, String> {
        let mut annotations = self.metadata.annotations.clone().unwrap_or_default();
        annotations.insert(SOURCE.into(), self.source.as_str().into());
        if let Some(created) = self.metadata.creation_timestamp.as_ref().filter(|_| self.source == PodSource::Api) {
            // A time that stays the same when the agent restarts, so that no file changes then.
            annotations.insert(SEEN.into(), format!("{:.9}", created.0));
        }
        annotations
    }

    pub fn directory(&self) -> PathBuf {
        root_dir::pods().join(&self.uid)
    }

    pub fn is_critical(&self) -> bool {
        self.source == PodSource::File || self.spec.priority >= Some(SYSTEM_CRITICAL)
    }

    pub fn on_host_network(&self) -> bool {
        self.spec.host_network == Some(true)
    }

    pub fn restart_policy(&self) -> RestartPolicy {
        RestartPolicy::named(self.spec.restart_policy.as_deref())
    }

    /// A container's own wins over the pod's.
    pub fn restart_policy_of(&self, container: &str) -> RestartPolicy {
        let own = self.container(container).and_then(|container| container.restart_policy.as_deref());
        RestartPolicy::named(own.or(self.spec.restart_policy.as_deref()))
    }

    /// How long its containers get to stop.
    pub fn grace(&self) -> Duration {
        let seconds = self.metadata.deletion_grace_period_seconds.or(self.spec.termination_grace_period_seconds);
        let own = Duration::from_secs(seconds.unwrap_or(30).try_into().unwrap_or_default());
        self.grace_override.map_or(own, |longest| own.min(longest))
    }

    /// Whether the API server already shows it as Succeeded or Failed, from which there is no way back.
    pub fn is_terminal(&self) -> bool {
        matches!(self.api_status.phase.as_deref(), Some("Succeeded" | "Failed"))
    }

    pub fn reference(&self) -> ObjectReference {
        ObjectReference {
            api_version: Some("v1".into()),
            kind: Some("Pod".into()),
            namespace: Some(self.namespace.clone()),
            name: Some(self.name.clone()),
            uid: Some(self.uid.clone()),
            ..Default::default()
        }
    }

    pub fn container_reference(&self, name: &str) -> ObjectReference {
        let list = match self.members().find(|(_, container)| container.name == name) {
            Some((Role::Main, _)) => "containers",
            Some(_) => "initContainers",
            None => "ephemeralContainers",
        };
        ObjectReference { field_path: Some(format!("spec.{list}{{{name}}}")), ..self.reference() }
    }

    /// A pod `space/web` with this spec.
    #[cfg(test)]
    pub fn example(spec: serde_json::Value) -> Self {
        let metadata = serde_json::json!({"namespace": "space", "name": "web", "uid": "u1", "labels": {"app": "a\"b"}});
        Self::new(
            serde_json::from_value(serde_json::json!({"metadata": metadata, "spec": spec})).unwrap(),
            PodSource::Api,
        )
    }
}
