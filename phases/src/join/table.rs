//! The phases of `join`, under kubeadm's names and in its order.
//!
//! A joining control plane's agent asks its own API server for its certificate, and that server needs the new etcd
//! member. So the agent is started first, and waited for only once the member has joined.

use futures::FutureExt;

use super::{Join, bootstrap, control_plane, etcd, preflight, rerun};
use crate::runner::Phase;

macro_rules! with_discovery {
    ($flags:literal) => {
        concat!(
            $flags,
            " discovery-file discovery-token discovery-token-ca-cert-hash discovery-token-unsafe-skip-ca-verification",
            " tls-bootstrap-token token"
        )
    };
}

pub const PHASES: &[Phase<Join>] = &[
    Phase::new("preflight", "Check this host and the cluster", |join, step| preflight::run(join, step).boxed_local())
        .flags(with_discovery!(
            "apiserver-advertise-address apiserver-bind-port bundle certificate-key control-plane cri-socket \
             ignore-preflight-errors node-agent node-name"
        )),
    Phase::new("converge", "Bring this node to the changed settings", |join, step| {
        rerun::converge(join, step).boxed_local()
    })
    .when(|join| join.is_rerun)
    .hidden(),
    Phase::group("control-plane-prepare", "Prepare a control plane's files", PREPARE).flags("control-plane"),
    Phase::new("check-etcd", "Check that etcd can take a member", |join, step| etcd::check(join, step).boxed_local())
        .hidden(),
    Phase::new("kubelet-start", "Configure and start the node agent", |join, step| {
        bootstrap::start(join, step).boxed_local()
    })
    .flags(with_discovery!("auto-renew-certificates cri-socket node-agent node-name patches")),
    Phase::new("etcd-join", "Add a control plane's etcd member", |join, step| etcd::join(join, step).boxed_local())
        .flags("apiserver-advertise-address control-plane node-name patches"),
    Phase::new("kubelet-wait-bootstrap", "Wait for the node's certificate", |join, step| {
        bootstrap::wait(join, step).boxed_local()
    })
    .needs(&["kubelet-start"])
    .hidden(),
    Phase::group("control-plane-join", "Make the node a control plane", JOIN).flags("control-plane node-name"),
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
    .flags(with_discovery!("certificate-key")),
    Phase::new("certs", "Make this control plane's own certificates", |join, step| {
        control_plane::certificates(join, step).boxed_local()
    })
    .flags(with_discovery!("apiserver-advertise-address node-name"))
    .regardless(),
    Phase::new("kubeconfig", "Make this control plane's kubeconfigs", |join, step| {
        control_plane::kubeconfigs(join, step).boxed_local()
    })
    .flags(with_discovery!("apiserver-advertise-address apiserver-bind-port certificate-key"))
    .regardless(),
    Phase::new("control-plane", "Write the control plane's static pods", |join, step| {
        control_plane::manifests(join, step).boxed_local()
    })
    .flags("apiserver-advertise-address apiserver-bind-port patches"),
];

const JOIN: &[Phase<Join>] = &[
    Phase::new("etcd", "Add the etcd member, unless etcd-join has", |join, step| etcd::join(join, step).boxed_local())
        .flags("apiserver-advertise-address patches"),
    Phase::new("mark-control-plane", "Label and taint this node as a control plane", |join, step| {
        control_plane::mark(join, step).boxed_local()
    }),
];
