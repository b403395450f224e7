//! The feature gates that the agent follows. Each has the default that it has in the kubelet of the node's version.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde_json::Value;

use super::Finding;

/// A variant has its gate's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Feature {
    ClusterTrustBundleProjection,
    ContainerRestartRules,
    DRAExtendedResource,
    DisableCPUQuotaWithExclusiveCPUs,
    DynamicResourceAllocation,
    EnvFiles,
    GracefulNodeShutdown,
    ImageVolume,
    InPlacePodLevelResourcesVerticalScaling,
    KubeletEnsureSecretPulledImages,
    KubeletPSI,
    KubeletServiceAccountTokenForCredentialProviders,
    NodeDeclaredFeatures,
    PodCertificateRequest,
    ProcMountType,
    ResourceHealthStatus,
    RestartAllContainersOnContainerExits,
    SELinuxMount,
    SELinuxMountReadWriteOncePod,
    SupplementalGroupsPolicy,
    UserNamespacesSupport,
}

/// The agent always does what these gates turn on.
const ALWAYS_ON: [&str; 14] = [
    "CPUManagerPolicyBetaOptions",
    "GracefulNodeShutdownBasedOnPodPriority",
    "HostnameOverride",
    "InPlacePodVerticalScaling",
    "InPlacePodVerticalScalingInitContainers",
    "KubeletCrashLoopBackOffMax",
    "KubeletPodResourcesDynamicResources",
    "KubeletPodResourcesGet",
    "KubeletFineGrainedAuthz",
    "NodeLogQuery",
    "NodeSwap",
    "PodLevelResources",
    "RotateKubeletServerCertificate",
    "TopologyManagerPolicyBetaOptions",
];
/// The first only makes the kubelet put up with limits that it cannot raise. The second is the API server's, and the
/// kubelet wants it beside its own.
const MOOT: [&str; 2] = ["KubeletInUserNamespace", "ClusterTrustBundle"];

impl Feature {
    fn named(name: &str) -> Option<Self> {
        Self::deserialize(Value::from(name)).ok()
    }

    /// The first supported minor that has it on by default.
    fn default_since(self) -> u64 {
        match self {
            Self::DisableCPUQuotaWithExclusiveCPUs
            | Self::GracefulNodeShutdown
            | Self::ProcMountType
            | Self::SELinuxMountReadWriteOncePod
            | Self::SupplementalGroupsPolicy
            | Self::UserNamespacesSupport => 33,
            Self::DynamicResourceAllocation
            | Self::KubeletPSI
            | Self::KubeletServiceAccountTokenForCredentialProviders => 34,
            Self::ContainerRestartRules
            | Self::EnvFiles
            | Self::ImageVolume
            | Self::KubeletEnsureSecretPulledImages => 35,
            Self::DRAExtendedResource
            | Self::InPlacePodLevelResourcesVerticalScaling
            | Self::NodeDeclaredFeatures
            | Self::ResourceHealthStatus
            | Self::RestartAllContainersOnContainerExits => 36,
            Self::ClusterTrustBundleProjection | Self::PodCertificateRequest | Self::SELinuxMount => 37,
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

/// What a node of one version has, with the gates that its configuration sets.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Features {
    pub minor: u64,
    gates: BTreeMap<Feature, bool>,
}

impl Features {
    pub fn new(minor: u64, gates: &BTreeMap<String, bool>) -> Self {
        let known = gates.iter().filter_map(|(name, &is_on)| Some((Feature::named(name)?, is_on)));
        Self { minor, gates: known.collect() }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.gates.get(&feature).copied().unwrap_or(self.minor >= feature.default_since())
    }
}

pub(super) fn not_honoured(gates: &BTreeMap<String, bool>) -> Vec<Finding> {
    let is_honoured = |name: &str, is_on| {
        Feature::named(name).is_some() || MOOT.contains(&name) || is_on && ALWAYS_ON.contains(&name)
    };
    let others = gates.iter().filter(|&(name, &is_on)| !is_honoured(name, is_on));
    others.map(|(name, _)| Finding::not_honoured(format!("featureGates.{name}"), super::Severity::Warning)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gate_wins_over_the_default_of_the_version() {
        for (minor, gate, expected) in
            [(34, None, false), (35, None, true), (34, Some(true), true), (37, Some(false), false)]
        {
            let gates = gate.map(|is_on| ("EnvFiles".into(), is_on)).into_iter().collect();
            assert_eq!(Features::new(minor, &gates).has(Feature::EnvFiles), expected, "1.{minor} with {gate:?}");
        }
    }

    #[test]
    fn a_gate_that_would_change_nothing_is_named() {
        let gates =
            [("EnvFiles", false), ("EventedPLEG", true), ("HostnameOverride", true), ("PodLevelResources", false)];
        let findings = not_honoured(&gates.map(|(name, is_on)| (name.into(), is_on)).into());
        let fields: Vec<_> = findings.into_iter().map(|finding| finding.field).collect();
        assert_eq!(fields, ["featureGates.EventedPLEG", "featureGates.PodLevelResources"]);
    }
}
