//! The phases of `join`, under kubeadm's names and in its order.
//!
//! A joining control plane's agent asks its own API server for its certificate, and that server needs the new etcd
//! member. So the agent is started first, and waited for only once the member has joined.

use futures::FutureExt;

use super::{Join, bootstrap, control_plane, etcd, preflight, rerun};
use crate::runner::{Flag, Phase};

macro_rules! with_discovery {
    ($($flag:expr),*) => {
        &[
            $($flag,)*
            Flag::DiscoveryFile,
            Flag::DiscoveryToken,
            Flag::DiscoveryTokenCaCertHash,
            Flag::DiscoveryTokenUnsafeSkipCaVerification,
            Flag::TlsBootstrapToken,
            Flag::Token,
        ]
    };
}

/// Once this phase has succeeded, etcd can take another member.
pub const ETCD_JOIN: &str = "etcd-join";

pub const PHASES: &[Phase<Join>] = &[
    Phase::new("preflight", "Check this host and the cluster", |join, step| preflight::run(join, step).boxed_local())
        .takes(with_discovery![
            Flag::ApiServerAdvertiseAddress,
            Flag::ApiServerBindPort,
            Flag::Bundle,
            Flag::CertificateKey,
            Flag::ControlPlane,
            Flag::CriSocket,
            Flag::IgnorePreflightErrors,
            Flag::NodeAgent,
            Flag::NodeName
        ]),
    Phase::new("converge", "Bring this node to the changed settings", |join, step| {
        rerun::converge(join, step).boxed_local()
    })
    .when(|join| join.is_rerun)
    .hidden(),
    Phase::group("control-plane-prepare", "Prepare a control plane's files", PREPARE).takes(&[Flag::ControlPlane]),
    Phase::new("check-etcd", "Check that etcd can take a member", |join, step| etcd::check(join, step).boxed_local())
        .hidden(),
    Phase::new("kubelet-start", "Configure and start the node agent", |join, step| {
        bootstrap::start(join, step).boxed_local()
    })
    .takes(with_discovery![
        Flag::AutoRenewCertificates,
        Flag::CriSocket,
        Flag::NodeAgent,
        Flag::NodeName,
        Flag::Patches
    ]),
    Phase::new(ETCD_JOIN, "Add a control plane's etcd member", |join, step| etcd::join(join, step).boxed_local())
        .takes(&[Flag::ApiServerAdvertiseAddress, Flag::ControlPlane, Flag::NodeName, Flag::Patches]),
    Phase::new("kubelet-wait-bootstrap", "Wait for the node's certificate", |join, step| {
        bootstrap::wait(join, step).boxed_local()
    })
    .needs(&["kubelet-start"])
    .hidden(),
    Phase::group("control-plane-join", "Make the node a control plane", JOIN)
        .takes(&[Flag::ControlPlane, Flag::NodeName]),
    Phase::new("wait-control-plane", "Wait for a control plane to start", |join, step| {
        control_plane::wait(join, step).boxed_local()
    }),
    Phase::new("wait-node-ready", "Wait until the node is Ready", |join, step| {
        bootstrap::wait_until_ready(join, step).boxed_local()
    })
    .needs(&["kubelet-start"])
    .hidden(),
];

const PREPARE: &[Phase<Join>] = &[
    Phase::new("download-certs", "Fetch the certificates that control planes share", |join, step| {
        control_plane::download_certificates(join, step).boxed_local()
    })
    .takes(with_discovery![Flag::CertificateKey]),
    Phase::new("certs", "Make this control plane's own certificates", |join, step| {
        control_plane::certificates(join, step).boxed_local()
    })
    .takes(with_discovery![Flag::ApiServerAdvertiseAddress, Flag::NodeName])
    .regardless(),
    Phase::new("kubeconfig", "Make this control plane's kubeconfigs", |join, step| {
        control_plane::kubeconfigs(join, step).boxed_local()
    })
    .takes(with_discovery![Flag::ApiServerAdvertiseAddress, Flag::ApiServerBindPort, Flag::CertificateKey])
    .regardless(),
    Phase::new("control-plane", "Write the control plane's static pods", |join, step| {
        control_plane::manifests(join, step).boxed_local()
    })
    .takes(&[Flag::ApiServerAdvertiseAddress, Flag::ApiServerBindPort, Flag::Patches]),
];

const JOIN: &[Phase<Join>] = &[
    Phase::new("etcd", "Add the etcd member, unless etcd-join has", |join, step| etcd::join(join, step).boxed_local())
        .takes(&[Flag::ApiServerAdvertiseAddress, Flag::Patches]),
    Phase::new("mark-control-plane", "Label and taint this node as a control plane", |join, step| {
        control_plane::mark(join, step).boxed_local()
    }),
];
