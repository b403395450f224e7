//! `ClusterConfiguration`: what all the nodes of a cluster share.

use std::collections::BTreeMap;
use std::net::IpAddr;

use k8s_openapi::api::core::v1::EnvVar;
use serde::{Deserialize, Serialize};

use super::{Arguments, Subnets, is_default};
use crate::duration::Duration;
use crate::images::DEFAULT_REPOSITORY;
use crate::names::{Endpoint, Host};
use crate::paths;
use crate::pki::KeyAlgorithm;
use crate::releases::Release;
use crate::version::{VersionRequest, Wanted};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterConfiguration {
    pub etcd: Etcd,
    pub networking: Networking,
    pub kubernetes_version: VersionRequest,
    #[serde(skip_serializing_if = "is_default")]
    pub control_plane_endpoint: Option<Endpoint>,
    pub api_server: ApiServer,
    pub controller_manager: Component,
    pub scheduler: Component,
    pub dns: Dns,
    pub proxy: Proxy,
    pub certificates_dir: String,
    pub image_repository: String,
    #[serde(skip_serializing_if = "is_default")]
    pub feature_gates: BTreeMap<FeatureGate, bool>,
    pub cluster_name: String,
    pub encryption_algorithm: KeyAlgorithm,
    pub certificate_validity_period: Duration,
    pub ca_certificate_validity_period: Duration,
}

impl Default for ClusterConfiguration {
    fn default() -> Self {
        Self {
            etcd: Etcd::default(),
            networking: Networking::default(),
            kubernetes_version: VersionRequest::default(),
            control_plane_endpoint: None,
            api_server: ApiServer::default(),
            controller_manager: Component::default(),
            scheduler: Component::default(),
            dns: Dns::default(),
            proxy: Proxy::default(),
            certificates_dir: paths::PKI_DIR.into(),
            image_repository: DEFAULT_REPOSITORY.into(),
            feature_gates: BTreeMap::new(),
            cluster_name: "kubernetes".into(),
            encryption_algorithm: KeyAlgorithm::default(),
            certificate_validity_period: Duration::hours(365 * 24),
            ca_certificate_validity_period: Duration::hours(3650 * 24),
        }
    }
}

impl ClusterConfiguration {
    /// The same, with its version settled.
    pub fn at(&self, release: &Release) -> Self {
        let wanted = Wanted::Exact(release.version.clone());
        Self { kubernetes_version: VersionRequest { channel: release.channel, wanted }, ..self.clone() }
    }

    pub fn is_enabled(&self, gate: FeatureGate) -> bool {
        let by_default = !matches!(gate, FeatureGate::PublicKeysECDSA | FeatureGate::RootlessControlPlane);
        self.feature_gates.get(&gate).copied().unwrap_or(by_default)
    }

    pub fn key_algorithm(&self) -> KeyAlgorithm {
        match self.feature_gates.get(&FeatureGate::PublicKeysECDSA) {
            Some(true) => KeyAlgorithm::EcdsaP256,
            Some(false) => KeyAlgorithm::Rsa2048,
            None => self.encryption_algorithm,
        }
    }

    /// A file in the certificates' directory.
    pub fn pki_file(&self, name: &str) -> String {
        format!("{}/{name}", self.certificates_dir.trim_end_matches('/'))
    }

    /// Whether the controller-manager gives each node a part of the pod subnet.
    pub fn may_allocate_node_ranges(&self) -> bool {
        self.controller_manager.extra_args.get("allocate-node-cidrs") != Some("false")
    }
}

/// kubeadm's own gates, not those of Kubernetes' components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FeatureGate {
    ControlPlaneKubeletLocalMode,
    NodeLocalCRISocket,
    PublicKeysECDSA,
    RootlessControlPlane,
    WaitForAllControlPlaneComponents,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Networking {
    pub service_subnet: Subnets,
    #[serde(skip_serializing_if = "is_default")]
    pub pod_subnet: Option<Subnets>,
    pub dns_domain: String,
}

impl Default for Networking {
    fn default() -> Self {
        Self { service_subnet: Subnets::SERVICES, pod_subnet: None, dns_domain: "cluster.local".into() }
    }
}

impl Networking {
    /// An address from each range of pods and Services, which between them show the cluster's families.
    pub fn families(&self) -> impl Iterator<Item = IpAddr> {
        self.pod_subnet.iter().chain([&self.service_subnet]).flat_map(Subnets::iter).map(|range| range.addr())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Component {
    #[serde(skip_serializing_if = "is_default")]
    pub extra_args: Arguments,
    #[serde(skip_serializing_if = "is_default")]
    pub extra_volumes: Vec<HostPathMount>,
    #[serde(skip_serializing_if = "is_default")]
    pub extra_envs: Vec<EnvVar>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ApiServer {
    #[serde(skip_serializing_if = "is_default")]
    pub extra_args: Arguments,
    #[serde(skip_serializing_if = "is_default")]
    pub extra_volumes: Vec<HostPathMount>,
    #[serde(skip_serializing_if = "is_default")]
    pub extra_envs: Vec<EnvVar>,
    #[serde(rename = "certSANs", skip_serializing_if = "is_default")]
    pub cert_sans: Vec<Host>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HostPathMount {
    pub name: String,
    pub host_path: String,
    pub mount_path: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub read_only: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub path_type: Option<PathType>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PathType {
    DirectoryOrCreate,
    Directory,
    FileOrCreate,
    File,
    Socket,
    CharDevice,
    BlockDevice,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Dns {
    #[serde(skip_serializing_if = "is_default")]
    pub image_repository: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub image_tag: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub disabled: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proxy {
    #[serde(skip_serializing_if = "is_default")]
    pub disabled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", try_from = "EtcdChoice")]
pub enum Etcd {
    Local(LocalEtcd),
    External(ExternalEtcd),
}

impl Default for Etcd {
    fn default() -> Self {
        Self::Local(LocalEtcd::default())
    }
}

impl Etcd {
    pub fn local(&self) -> Option<&LocalEtcd> {
        match self {
            Self::Local(local) => Some(local),
            Self::External(_) => None,
        }
    }
}

#[derive(Deserialize)]
struct EtcdChoice {
    local: Option<LocalEtcd>,
    external: Option<ExternalEtcd>,
}

impl TryFrom<EtcdChoice> for Etcd {
    type Error = &'static str;

    fn try_from(choice: EtcdChoice) -> Result<Self, Self::Error> {
        match (choice.local, choice.external) {
            (Some(_), Some(_)) => Err("etcd is either local or external"),
            (None, Some(external)) => Ok(Self::External(external)),
            (local, None) => Ok(Self::Local(local.unwrap_or_default())),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LocalEtcd {
    #[serde(skip_serializing_if = "is_default")]
    pub image_repository: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub image_tag: Option<String>,
    pub data_dir: String,
    #[serde(skip_serializing_if = "is_default")]
    pub extra_args: Arguments,
    #[serde(skip_serializing_if = "is_default")]
    pub extra_envs: Vec<EnvVar>,
    #[serde(rename = "serverCertSANs", skip_serializing_if = "is_default")]
    pub server_cert_sans: Vec<Host>,
    #[serde(rename = "peerCertSANs", skip_serializing_if = "is_default")]
    pub peer_cert_sans: Vec<Host>,
}

impl Default for LocalEtcd {
    fn default() -> Self {
        Self {
            image_repository: None,
            image_tag: None,
            data_dir: paths::ETCD_DATA_DIR.into(),
            extra_args: Arguments::default(),
            extra_envs: Vec::new(),
            server_cert_sans: Vec::new(),
            peer_cert_sans: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExternalEtcd {
    pub endpoints: Vec<String>,
    /// Where etcd answers plain HTTP requests, if that is not at `endpoints`.
    #[serde(skip_serializing_if = "is_default")]
    pub http_endpoints: Vec<String>,
    pub ca_file: String,
    pub cert_file: String,
    pub key_file: String,
}

impl ExternalEtcd {
    /// The TLS files that are named.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        [&self.ca_file, &self.cert_file, &self.key_file].into_iter().map(String::as_str).filter(|file| !file.is_empty())
    }
}
