//! The documents that belong to one command each.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{ApiEndpoint, NodeRegistration, Patches, PullPolicy, RuntimeSocket, Timeouts, is_default};
use crate::names::Endpoint;
use crate::paths;
use crate::pki::{CertificateKey, Pin};
use crate::token::{BootstrapToken, TokenGrant};
use crate::version::VersionRequest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Init,
    Cluster,
    Join,
    Reset,
    Upgrade,
    Kubelet,
    KubeProxy,
    Inventory,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Init,
        Self::Cluster,
        Self::Join,
        Self::Reset,
        Self::Upgrade,
        Self::Kubelet,
        Self::KubeProxy,
        Self::Inventory,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Init => "InitConfiguration",
            Self::Cluster => "ClusterConfiguration",
            Self::Join => "JoinConfiguration",
            Self::Reset => "ResetConfiguration",
            Self::Upgrade => "UpgradeConfiguration",
            Self::Kubelet => "KubeletConfiguration",
            Self::KubeProxy => "KubeProxyConfiguration",
            Self::Inventory => "Inventory",
        }
    }

    /// The version that nodectl writes.
    pub fn api_version(self) -> &'static str {
        match self {
            Self::Kubelet => "kubelet.config.k8s.io/v1beta1",
            Self::KubeProxy => "kubeproxy.config.k8s.io/v1alpha1",
            Self::Inventory => "nodectl/v1alpha1",
            _ => "kubeadm.k8s.io/v1beta4",
        }
    }

    /// `content` as a document of this kind.
    pub fn document(self, content: &impl Serialize) -> Value {
        let mut document = json!(content);
        if let Some(fields) = document.as_object_mut() {
            fields.insert("apiVersion".into(), self.api_version().into());
            fields.insert("kind".into(), self.name().into());
        }
        document
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InitConfiguration {
    #[serde(skip_serializing_if = "is_default")]
    pub bootstrap_tokens: Vec<TokenGrant>,
    #[serde(skip_serializing_if = "is_default")]
    pub dry_run: bool,
    pub node_registration: NodeRegistration,
    #[serde(rename = "localAPIEndpoint")]
    pub local_api_endpoint: ApiEndpoint,
    #[serde(skip_serializing_if = "is_default")]
    pub certificate_key: Option<CertificateKey>,
    #[serde(skip_serializing_if = "is_default")]
    pub skip_phases: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub patches: Patches,
    pub timeouts: Timeouts,
}

impl InitConfiguration {
    /// The token of the join command. There always is one.
    pub fn first_grant(&mut self) -> &mut TokenGrant {
        if self.bootstrap_tokens.is_empty() {
            self.bootstrap_tokens.push(TokenGrant::default());
        }
        &mut self.bootstrap_tokens[0]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JoinConfiguration {
    #[serde(skip_serializing_if = "is_default")]
    pub dry_run: bool,
    pub node_registration: NodeRegistration,
    pub ca_cert_path: String,
    pub discovery: Discovery,
    #[serde(skip_serializing_if = "is_default")]
    pub control_plane: Option<JoinControlPlane>,
    #[serde(skip_serializing_if = "is_default")]
    pub skip_phases: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub patches: Patches,
    pub timeouts: Timeouts,
}

impl Default for JoinConfiguration {
    fn default() -> Self {
        Self {
            dry_run: false,
            node_registration: NodeRegistration::default(),
            ca_cert_path: paths::CA_CERTIFICATE.into(),
            discovery: Discovery::default(),
            control_plane: None,
            skip_phases: Vec::new(),
            patches: Patches::default(),
            timeouts: Timeouts::default(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JoinControlPlane {
    #[serde(rename = "localAPIEndpoint")]
    pub local_api_endpoint: ApiEndpoint,
    #[serde(skip_serializing_if = "is_default")]
    pub certificate_key: Option<CertificateKey>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Discovery {
    #[serde(skip_serializing_if = "is_default")]
    pub bootstrap_token: Option<TokenDiscovery>,
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<FileDiscovery>,
    /// The token with which the node asks for its certificate, if it is not the one of discovery.
    #[serde(skip_serializing_if = "is_default")]
    pub tls_bootstrap_token: Option<BootstrapToken>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TokenDiscovery {
    pub token: Option<BootstrapToken>,
    pub api_server_endpoint: Option<Endpoint>,
    #[serde(skip_serializing_if = "is_default")]
    pub ca_cert_hashes: Vec<Pin>,
    #[serde(rename = "unsafeSkipCAVerification", skip_serializing_if = "is_default")]
    pub unsafe_skip_ca_verification: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileDiscovery {
    /// A path, or an `https://` URL.
    pub kube_config_path: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResetConfiguration {
    #[serde(skip_serializing_if = "is_default")]
    pub cleanup_tmp_dir: bool,
    pub certificates_dir: String,
    #[serde(skip_serializing_if = "is_default")]
    pub cri_socket: Option<RuntimeSocket>,
    #[serde(skip_serializing_if = "is_default")]
    pub dry_run: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub force: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub ignore_preflight_errors: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub skip_phases: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub unmount_flags: Vec<UnmountFlag>,
    pub timeouts: Timeouts,
}

impl Default for ResetConfiguration {
    fn default() -> Self {
        Self {
            cleanup_tmp_dir: false,
            certificates_dir: paths::PKI_DIR.into(),
            cri_socket: None,
            dry_run: false,
            force: false,
            ignore_preflight_errors: Vec::new(),
            skip_phases: Vec::new(),
            unmount_flags: Vec::new(),
            timeouts: Timeouts::default(),
        }
    }
}

/// A flag of `umount2`. `reset` always detaches, and never follows a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UnmountFlag {
    #[serde(rename = "MNT_FORCE")]
    Force,
    #[serde(rename = "MNT_DETACH")]
    Detach,
    #[serde(rename = "MNT_EXPIRE")]
    Expire,
    #[serde(rename = "UMOUNT_NOFOLLOW")]
    NoFollow,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UpgradeConfiguration {
    pub apply: UpgradeApply,
    pub diff: UpgradeDiff,
    pub node: UpgradeNode,
    pub plan: UpgradePlan,
    pub timeouts: Timeouts,
}

/// Declares a section of `UpgradeConfiguration`, whose every field is optional.
macro_rules! upgrade_section {
    ($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? }) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {
            $($(#[$attribute])* #[serde(skip_serializing_if = "is_default")] pub $field: Option<$type>,)*
        }
    };
}

upgrade_section!(UpgradeApply {
    kubernetes_version: VersionRequest,
    allow_experimental_upgrades: bool,
    #[serde(rename = "allowRCUpgrades")]
    allow_rc_upgrades: bool,
    certificate_renewal: bool,
    dry_run: bool,
    etcd_upgrade: bool,
    force_upgrade: bool,
    ignore_preflight_errors: Vec<String>,
    patches: Patches,
    print_config: bool,
    skip_phases: Vec<String>,
    image_pull_policy: PullPolicy,
    image_pull_serial: bool,
});

upgrade_section!(UpgradeDiff { kubernetes_version: VersionRequest, context_lines: u64 });

upgrade_section!(UpgradeNode {
    certificate_renewal: bool,
    dry_run: bool,
    etcd_upgrade: bool,
    ignore_preflight_errors: Vec<String>,
    skip_phases: Vec<String>,
    patches: Patches,
    image_pull_policy: PullPolicy,
    image_pull_serial: bool,
});

upgrade_section!(UpgradePlan {
    kubernetes_version: VersionRequest,
    allow_experimental_upgrades: bool,
    #[serde(rename = "allowRCUpgrades")]
    allow_rc_upgrades: bool,
    dry_run: bool,
    etcd_upgrade: bool,
    ignore_preflight_errors: Vec<String>,
    print_config: bool,
});
