//! The phases of `init`, under kubeadm's names and in its order.

use futures::FutureExt;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::pki::{Ca, Identity, Leaf};

use super::{
    Init, addon, bootstrap_token, head_start, kubelet_finalize, mark_control_plane, preflight, rerun,
    show_join_command, start_agent, upload_certs, upload_config, wait_for_control_plane, wait_until_usable,
};
use crate::runner::{Flag, Phase};
use crate::setup::{certificates, control_plane};

macro_rules! authority {
    ($name:literal, $summary:literal, $ca:ident) => {
        Phase::new($name, $summary, |init: &Init, step| {
            certificates::authority(&init.setup, Ca::$ca, step).boxed_local()
        })
    };
}

macro_rules! leaf {
    ($name:literal, $summary:literal, $leaf:ident) => {
        Phase::new($name, $summary, |init: &Init, step| {
            certificates::leaf(&init.setup, Leaf::$leaf, step).boxed_local()
        })
    };
}

macro_rules! kubeconfig {
    ($name:literal, $summary:literal, $identity:ident) => {
        Phase::new($name, $summary, |init: &Init, step| {
            certificates::kubeconfig(&init.setup, Identity::$identity, step).boxed_local()
        })
    };
}

macro_rules! manifest {
    ($name:literal, $summary:literal, $component:ident) => {
        Phase::new($name, $summary, |init: &Init, step| {
            control_plane::write_manifest(&init.setup, Component::$component, &[], step).boxed_local()
        })
    };
}

pub const PHASES: &[Phase<Init>] = &[
    Phase::new("preflight", "Check this host, and pull or load the images", |init, step| {
        preflight::run(init, step).boxed_local()
    })
    .takes(&[
        Flag::Bundle,
        Flag::CriSocket,
        Flag::IgnorePreflightErrors,
        Flag::ImageRepository,
        Flag::KubernetesVersion,
        Flag::NodeAgent,
        Flag::PodNetwork,
        Flag::VirtualAddress,
    ]),
    Phase::new("converge", "Bring this node to the changed settings", |init, step| {
        rerun::converge(init, step).boxed_local()
    })
    .when(|init| init.proposal.is_some())
    .hidden(),
    Phase::group("certs", "Make the certificates", CERTS)
        .takes(&[Flag::CertDir, Flag::KubernetesVersion])
        .regardless()
        .overtaken_by(head_start::FIRST_PHASES, |init| init.has_head_start),
    Phase::group("kubeconfig", "Make the kubeconfigs", KUBECONFIGS)
        .takes(&[
            Flag::ApiServerAdvertiseAddress,
            Flag::ApiServerBindPort,
            Flag::CertDir,
            Flag::ControlPlaneEndpoint,
            Flag::VirtualAddress,
            Flag::KubeconfigDir,
            Flag::KubernetesVersion,
        ])
        .regardless(),
    Phase::group("etcd", "Write etcd's static pod", ETCD).takes(&[
        Flag::Bundle,
        Flag::CertDir,
        Flag::ImageRepository,
        Flag::KubernetesVersion,
        Flag::Patches,
    ]),
    Phase::group("control-plane", "Write the control plane's static pods", CONTROL_PLANE).takes(&[
        Flag::Bundle,
        Flag::CertDir,
        Flag::ImageRepository,
        Flag::KubernetesVersion,
        Flag::Patches,
    ]),
    Phase::new("kubelet-start", "Configure and start the node agent", |init, step| {
        start_agent(init, step).boxed_local()
    })
    .takes(&[
        Flag::VirtualAddress,
        Flag::AutoRenewCertificates,
        Flag::Bundle,
        Flag::CriSocket,
        Flag::ImageRepository,
        Flag::KubernetesVersion,
        Flag::NodeAgent,
        Flag::NodeName,
        Flag::Patches,
        Flag::PodNetwork,
    ]),
    Phase::new("wait-control-plane", "Wait for the control plane to start", |init, step| {
        wait_for_control_plane(init, step).boxed_local()
    })
    .leading(),
    Phase::group("upload-config", "Store the configuration in the cluster", UPLOAD_CONFIG)
        .takes(&[Flag::Bundle, Flag::CriSocket, Flag::Kubeconfig, Flag::VirtualAddress])
        .together(),
    Phase::new("upload-certs", "Store the shared certificates in the cluster, if asked", |init, step| {
        upload_certs::run(init, step).boxed_local()
    })
    .takes(&[Flag::CertificateKey, Flag::Kubeconfig, Flag::SkipCertificateKeyPrint, Flag::UploadCerts])
    .together(),
    Phase::new("mark-control-plane", "Label and taint this node as a control plane", |init, step| {
        mark_control_plane(init, step).boxed_local()
    })
    .takes(&[Flag::NodeName])
    .together(),
    Phase::new("bootstrap-token", "Make the tokens and rights with which nodes join", |init, step| {
        bootstrap_token::run(init, step).boxed_local()
    })
    .takes(&[Flag::Kubeconfig, Flag::SkipTokenPrint])
    .together(),
    Phase::group("kubelet-finalize", "Finish the node's own credentials", KUBELET_FINALIZE)
        .takes(&[Flag::CertDir])
        .together(),
    Phase::group("addon", "Install CoreDNS and kube-proxy", ADDONS)
        .takes(&[Flag::Bundle, Flag::ImageRepository, Flag::Kubeconfig, Flag::KubernetesVersion, Flag::PrintManifest])
        .together(),
    Phase::new("record-settings", "Record the settings of this run", |init, step| {
        rerun::conclude(init, step).boxed_local()
    })
    .when(|init| init.is_rerun)
    .needs(&["upload-config/kubeadm", "upload-config/kubelet"])
    .hidden(),
    Phase::new("wait-node-ready", "Wait until a pod can run", |init, step| {
        wait_until_usable::run(init, step).boxed_local()
    })
    .needs(&["kubelet-start", "wait-control-plane", "upload-config/kubeadm", "control-plane/controller-manager"])
    .hidden(),
    Phase::new("show-join-command", "Show how to use the cluster and join it", |init, step| {
        show_join_command::run(init, step).boxed_local()
    }),
];

const CERTS: &[Phase<Init>] = &[
    authority!("ca", "Make the cluster's CA", Cluster),
    leaf!("apiserver", "Make the API server's serving certificate", ApiServer).takes(&[
        Flag::ApiServerAdvertiseAddress,
        Flag::ApiServerCertExtraSans,
        Flag::ControlPlaneEndpoint,
        Flag::VirtualAddress,
        Flag::NodeName,
        Flag::ServiceCidr,
        Flag::ServiceDnsDomain,
    ]),
    leaf!(
        "apiserver-kubelet-client",
        "Make the certificate with which the API server calls nodes",
        ApiServerKubeletClient
    ),
    authority!("front-proxy-ca", "Make the CA of the API aggregation layer", FrontProxy),
    leaf!(
        "front-proxy-client",
        "Make the certificate with which the API server calls aggregated APIs",
        FrontProxyClient
    ),
    authority!("etcd-ca", "Make etcd's CA", Etcd),
    leaf!("etcd-server", "Make etcd's serving certificate", EtcdServer),
    leaf!("etcd-peer", "Make the certificate with which etcd members call each other", EtcdPeer),
    leaf!(
        "etcd-healthcheck-client",
        "Make the certificate with which tools on this node call etcd",
        EtcdHealthcheckClient
    ),
    leaf!("apiserver-etcd-client", "Make the certificate with which the API server calls etcd", ApiServerEtcdClient),
    Phase::new("sa", "Make the key pair that signs service account tokens", |init, step| {
        certificates::service_account_key(&init.setup, true, step).boxed_local()
    }),
];

const KUBECONFIGS: &[Phase<Init>] = &[
    kubeconfig!("admin", "Make admin.conf, for administrators", Admin),
    kubeconfig!("super-admin", "Make super-admin.conf, which RBAC cannot lock out", SuperAdmin),
    kubeconfig!("kubelet", "Make kubelet.conf, for this node's agent", Kubelet).takes(&[Flag::NodeName]),
    kubeconfig!("controller-manager", "Make controller-manager.conf", ControllerManager),
    kubeconfig!("scheduler", "Make scheduler.conf", Scheduler),
];

const ETCD: &[Phase<Init>] = &[manifest!("local", "Write the static pod of a new etcd cluster's first member", Etcd)];

const CONTROL_PLANE: &[Phase<Init>] = &[
    manifest!("apiserver", "Write kube-apiserver's static pod", ApiServer).takes(&[
        Flag::ApiServerAdvertiseAddress,
        Flag::ApiServerBindPort,
        Flag::ControlPlaneEndpoint,
        Flag::VirtualAddress,
        Flag::FeatureGates,
        Flag::ServiceCidr,
    ]),
    manifest!("controller-manager", "Write kube-controller-manager's static pod", ControllerManager)
        .takes(&[Flag::PodNetwork, Flag::PodNetworkCidr]),
    manifest!("scheduler", "Write kube-scheduler's static pod", Scheduler),
];

const UPLOAD_CONFIG: &[Phase<Init>] = &[
    Phase::new("kubeadm", "Store the ClusterConfiguration and the choice of pod network", |init, step| {
        upload_config::cluster(init, step).boxed_local()
    })
    .takes(&[Flag::ApproveServingCertificates, Flag::NetworkPolicy, Flag::PodNetwork, Flag::PodNetworkPaths]),
    Phase::new("kubelet", "Store the KubeletConfiguration", |init, step| {
        upload_config::kubelet(init, step).boxed_local()
    }),
];

const KUBELET_FINALIZE: &[Phase<Init>] = &[Phase::new(
    "enable-client-cert-rotation",
    "Point kubelet.conf at a certificate that can be replaced",
    |init, step| kubelet_finalize::run(init, step).boxed_local(),
)];

const ADDONS: &[Phase<Init>] = &[
    Phase::new("coredns", "Install CoreDNS", |init, step| addon::coredns(init, step).boxed_local()).takes(&[
        Flag::FeatureGates,
        Flag::ServiceCidr,
        Flag::ServiceDnsDomain,
    ]),
    Phase::new("kube-proxy", "Install kube-proxy", |init, step| addon::kube_proxy(init, step).boxed_local()).takes(&[
        Flag::ApiServerAdvertiseAddress,
        Flag::ApiServerBindPort,
        Flag::ControlPlaneEndpoint,
        Flag::VirtualAddress,
        Flag::PodNetwork,
        Flag::PodNetworkCidr,
    ]),
];
