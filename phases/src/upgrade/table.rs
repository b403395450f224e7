//! The phases of `upgrade apply` and `upgrade node`, under kubeadm's names and in its order.

use futures::FutureExt;

use super::{Apply, Node, Upgrade, addon, control_plane, node_agent, post_upgrade, preflight, upload_config};
use crate::runner::Phase;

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
    .flags("bundle certificate-renewal etcd-upgrade ignore-preflight-errors kubeconfig patches");
    const UPLOAD_CONFIG: &[Phase<Self>] = &[
        phase!("kubeadm", "Store the ClusterConfiguration", upload_config::cluster),
        phase!("kubelet", "Store the KubeletConfiguration", upload_config::kubelet),
    ];
    const KUBELET_CONFIG: Phase<Self> =
        phase!("kubelet-config", "Move the node agent to the new configuration, version and binary", node_agent::run)
            .flags("bundle kubeconfig patches");
    const BOOTSTRAP_TOKEN: Phase<Self> =
        phase!("bootstrap-token", "Bring the rights with which nodes join up to date", upload_config::rights)
            .flags("kubeconfig");
    const ADDONS: &[Phase<Self>] = &[
        phase!("coredns", "Upgrade CoreDNS, and migrate its Corefile", addon::coredns).flags("patches"),
        phase!("kube-proxy", "Upgrade kube-proxy", addon::kube_proxy).flags("patches"),
    ];
    const ADDON: Phase<Self> = Phase::group("addon", "Upgrade the add-ons, on the last control plane", Self::ADDONS)
        .flags("bundle kubeconfig");
    const POST_UPGRADE: Phase<Self> =
        phase!("post-upgrade", "Wait for the node to report back, and say what is left", post_upgrade::run)
            .flags("kubeconfig");
}

impl Phases for Apply {}
impl Phases for Node {}

pub const APPLY: &[Phase<Apply>] = &[
    Apply::RESUME,
    Apply::PREFLIGHT.flags(
        "allow-experimental-upgrades allow-release-candidate-upgrades bundle etcd-upgrade force \
         ignore-preflight-errors kubeconfig patches yes",
    ),
    Apply::CONTROL_PLANE,
    Phase::group("upload-config", "Store the configuration in the cluster", Apply::UPLOAD_CONFIG)
        .flags("bundle kubeconfig"),
    Apply::KUBELET_CONFIG,
    Apply::BOOTSTRAP_TOKEN,
    Apply::ADDON,
    Apply::POST_UPGRADE,
];

pub const NODE: &[Phase<Node>] = &[
    Node::RESUME,
    Node::PREFLIGHT.flags("bundle etcd-upgrade ignore-preflight-errors kubeconfig patches"),
    Node::CONTROL_PLANE,
    Node::KUBELET_CONFIG,
    Node::ADDON,
    Node::POST_UPGRADE,
];
