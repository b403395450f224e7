//! The parts of a configuration that describe one node, whichever command sets it up.

use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::str::FromStr;

use k8s_openapi::api::core::v1::Taint;
use serde::{Deserialize, Serialize};

use super::{Arguments, is_default};
use crate::duration::Duration;
use crate::fault::Fault;
use crate::names::NodeName;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeRegistration {
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<NodeName>,
    #[serde(skip_serializing_if = "is_default")]
    pub cri_socket: Option<RuntimeSocket>,
    /// Unset, a control plane gets its usual taint; an empty list means none.
    pub taints: Option<Vec<Taint>>,
    #[serde(skip_serializing_if = "is_default")]
    pub kubelet_extra_args: Arguments,
    #[serde(skip_serializing_if = "is_default")]
    pub ignore_preflight_errors: Vec<String>,
    pub image_pull_policy: PullPolicy,
    pub image_pull_serial: bool,
}

impl Default for NodeRegistration {
    fn default() -> Self {
        Self {
            name: None,
            cri_socket: None,
            taints: None,
            kubelet_extra_args: Arguments::default(),
            ignore_preflight_errors: Vec::new(),
            image_pull_policy: PullPolicy::IfNotPresent,
            image_pull_serial: true,
        }
    }
}

impl NodeRegistration {
    /// The name that takes the place of the host name, if any does.
    pub fn chosen_name(&self) -> Result<Option<NodeName>, Fault> {
        let overridden = self.kubelet_extra_args.get("hostname-override").filter(|name| !name.is_empty());
        overridden.map(str::parse).or_else(|| self.name.clone().map(Ok)).transpose()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PullPolicy {
    Always,
    IfNotPresent,
    Never,
}

/// The `unix://` address of a container runtime.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuntimeSocket(String);

impl RuntimeSocket {
    /// containerd's, CRI-O's and cri-dockerd's.
    pub fn known() -> [Self; 3] {
        ["/var/run/containerd/containerd.sock", "/var/run/crio/crio.sock", "/var/run/cri-dockerd.sock"]
            .map(|path| Self(path.into()))
    }

    pub fn path(&self) -> &str {
        &self.0
    }

    pub fn is_containerd(&self) -> bool {
        self.0.trim_start_matches("/var") == "/run/containerd/containerd.sock"
    }
}

impl Default for RuntimeSocket {
    fn default() -> Self {
        let [containerd, ..] = Self::known();
        containerd
    }
}

impl FromStr for RuntimeSocket {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let path = text.strip_prefix("unix://").unwrap_or(text);
        if !path.starts_with('/') {
            let help = format!("write it like {}", Self::default());
            return Err(Fault::new(format!("{text:?} is not the address of a Unix socket")).help(help));
        }
        Ok(Self(path.into()))
    }
}

impl fmt::Display for RuntimeSocket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unix://{}", self.0)
    }
}

serde_as_text!(RuntimeSocket);

/// Where this node's API server listens.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ApiEndpoint {
    /// Unset or unspecified, it is the address of the default route's interface.
    #[serde(skip_serializing_if = "is_default")]
    pub advertise_address: Option<IpAddr>,
    #[serde(skip_serializing_if = "is_default")]
    pub bind_port: u16,
}

impl ApiEndpoint {
    pub const DEFAULT_PORT: u16 = 6443;

    pub fn port(&self) -> u16 {
        if self.bind_port == 0 { Self::DEFAULT_PORT } else { self.bind_port }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Patches {
    #[serde(skip_serializing_if = "is_default")]
    pub directory: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Timeouts {
    pub control_plane_component_health_check: Duration,
    pub kubelet_health_check: Duration,
    #[serde(rename = "kubernetesAPICall")]
    pub kubernetes_api_call: Duration,
    #[serde(rename = "etcdAPICall")]
    pub etcd_api_call: Duration,
    pub tls_bootstrap: Duration,
    pub discovery: Duration,
    pub upgrade_manifests: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self {
            control_plane_component_health_check: Duration::minutes(4),
            kubelet_health_check: Duration::minutes(4),
            kubernetes_api_call: Duration::minutes(1),
            etcd_api_call: Duration::minutes(2),
            tls_bootstrap: Duration::minutes(5),
            discovery: Duration::minutes(5),
            upgrade_manifests: Duration::minutes(5),
        }
    }
}
