//! The phases of `upgrade apply` and `upgrade node`, under kubeadm's names and in its order.

use futures::FutureExt;

use super::{Apply, Node, Upgrade, addon, control_plane, node_agent, post_upgrade, preflight, upload_config};
use crate::runner::{Flag, Phase};

macro_rules! phase {
    ($name:literal, $summary:literal, $run:path) => {
        Phase::new($name, $summary, |command: &Self, step| $run(command.as_ref(), step).boxed_local())
    };
}

/// The phases of either command.
trait Phases: AsRef<Upgrade> + Sized + 'static {
    const RESUME: Phase<Self> =
        phase!("resume", "Settle the component at which an earlier run stopped", control_plane::resume)
            .needs(&["control-plane"])
            .hidden();
    const PREFLIGHT: Phase<Self> =
        phase!("preflight", "Check the cluster, and pull or load the images", preflight::run);
    const CONTROL_PLANE: Phase<Self> = phase!(
        "control-plane",
        "Back up this node's control plane, and replace one component at a time",
        control_plane::run
    )
    .takes(&[
        Flag::Bundle,
        Flag::CertificateRenewal,
        Flag::EtcdUpgrade,
        Flag::IgnorePreflightErrors,
        Flag::Kubeconfig,
        Flag::Patches,
    ]);
    const UPLOAD_CONFIG: &[Phase<Self>] = &[
        phase!("kubeadm", "Store the ClusterConfiguration", upload_config::cluster),
        phase!("kubelet", "Store the KubeletConfiguration", upload_config::kubelet),
    ];
    const KUBELET_CONFIG: Phase<Self> =
        phase!("kubelet-config", "Move the node agent to the new configuration, version and binary", node_agent::run)
            .takes(&[Flag::Bundle, Flag::Kubeconfig, Flag::Patches]);
    const BOOTSTRAP_TOKEN: Phase<Self> =
        phase!("bootstrap-token", "Bring the rights with which nodes join up to date", upload_config::rights)
            .takes(&[Flag::Kubeconfig]);
    const ADDONS: &[Phase<Self>] = &[
        phase!("coredns", "Upgrade CoreDNS, and migrate its Corefile", addon::coredns).takes(&[Flag::Patches]),
        phase!("kube-proxy", "Upgrade kube-proxy", addon::kube_proxy).takes(&[Flag::Patches]),
    ];
    const ADDON: Phase<Self> = Phase::group("addon", "Upgrade the add-ons, on the last control plane", Self::ADDONS)
        .takes(&[Flag::Bundle, Flag::Kubeconfig]);
    const POST_UPGRADE: Phase<Self> =
        phase!("post-upgrade", "Wait for the node to report back, and say what is left", post_upgrade::run)
            .takes(&[Flag::Kubeconfig]);
}

impl Phases for Apply {}
impl Phases for Node {}

pub const APPLY: &[Phase<Apply>] = &[
    Apply::RESUME,
    Apply::PREFLIGHT.takes(&[
        Flag::AllowExperimentalUpgrades,
        Flag::AllowReleaseCandidateUpgrades,
        Flag::Bundle,
        Flag::EtcdUpgrade,
        Flag::Force,
        Flag::IgnorePreflightErrors,
        Flag::Kubeconfig,
        Flag::Patches,
        Flag::Yes,
    ]),
    Apply::CONTROL_PLANE,
    Phase::group("upload-config", "Store the configuration in the cluster", Apply::UPLOAD_CONFIG)
        .takes(&[Flag::Bundle, Flag::Kubeconfig]),
    Apply::KUBELET_CONFIG,
    Apply::BOOTSTRAP_TOKEN,
    Apply::ADDON,
    Apply::POST_UPGRADE,
];

pub const NODE: &[Phase<Node>] = &[
    Node::RESUME,
    Node::PREFLIGHT.takes(&[
        Flag::Bundle,
        Flag::EtcdUpgrade,
        Flag::IgnorePreflightErrors,
        Flag::Kubeconfig,
        Flag::Patches,
    ]),
    Node::CONTROL_PLANE,
    Node::KUBELET_CONFIG,
    Node::ADDON,
    Node::POST_UPGRADE,
];
