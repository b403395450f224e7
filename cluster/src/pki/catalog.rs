//! The authorities, certificates and kubeconfigs of a control plane, under kubeadm's names.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::{Profile, Subject, Usage};
use crate::access::{ADMINISTRATORS, KUBELET_CLIENT, MASTERS};
use crate::config::ClusterConfiguration;
use crate::fault::Fault;
use crate::names::{Endpoint, Host};
use crate::plan::Plan;
use crate::releases;

pub const SERVICE_ACCOUNT_KEY: &str = "sa.key";
pub const SERVICE_ACCOUNT_PUBLIC_KEY: &str = "sa.pub";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ca {
    Cluster,
    Etcd,
    FrontProxy,
}

impl Ca {
    pub const ALL: [Self; 3] = [Self::Cluster, Self::Etcd, Self::FrontProxy];

    /// Its files' path in the certificates' directory, less `.crt` or `.key`.
    pub fn stem(self) -> &'static str {
        match self {
            Self::Cluster => "ca",
            Self::Etcd => "etcd/ca",
            Self::FrontProxy => "front-proxy-ca",
        }
    }

    pub fn name(self) -> String {
        self.stem().replace('/', "-")
    }

    /// An external etcd has a CA of its own, which is none of nodectl's business.
    pub fn belongs_to(self, cluster: &ClusterConfiguration) -> bool {
        self != Self::Etcd || cluster.etcd.local().is_some()
    }

    pub fn common_name(self) -> &'static str {
        match self {
            Self::Cluster => "kubernetes",
            Self::Etcd => "etcd-ca",
            Self::FrontProxy => "front-proxy-ca",
        }
    }
}

/// A certificate that lies beside its key in the certificates' directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    ApiServer,
    ApiServerKubeletClient,
    FrontProxyClient,
    EtcdServer,
    EtcdPeer,
    EtcdHealthcheckClient,
    ApiServerEtcdClient,
}

impl Leaf {
    pub const ALL: [Self; 7] = [
        Self::ApiServer,
        Self::ApiServerKubeletClient,
        Self::FrontProxyClient,
        Self::EtcdServer,
        Self::EtcdPeer,
        Self::EtcdHealthcheckClient,
        Self::ApiServerEtcdClient,
    ];

    /// Its files' path in the certificates' directory, less `.crt` or `.key`.
    pub fn stem(self) -> &'static str {
        match self {
            Self::ApiServer => "apiserver",
            Self::ApiServerKubeletClient => "apiserver-kubelet-client",
            Self::FrontProxyClient => "front-proxy-client",
            Self::EtcdServer => "etcd/server",
            Self::EtcdPeer => "etcd/peer",
            Self::EtcdHealthcheckClient => "etcd/healthcheck-client",
            Self::ApiServerEtcdClient => "apiserver-etcd-client",
        }
    }

    pub fn name(self) -> String {
        self.stem().replace('/', "-")
    }

    pub fn ca(self) -> Ca {
        match self {
            Self::ApiServer | Self::ApiServerKubeletClient => Ca::Cluster,
            Self::FrontProxyClient => Ca::FrontProxy,
            Self::EtcdServer | Self::EtcdPeer | Self::EtcdHealthcheckClient | Self::ApiServerEtcdClient => Ca::Etcd,
        }
    }

    /// The names that the cluster's configuration lists for it.
    pub fn listed_hosts(self, cluster: &ClusterConfiguration) -> &[Host] {
        match (self, cluster.etcd.local()) {
            (Self::ApiServer, _) => &cluster.api_server.cert_sans,
            (Self::EtcdServer, Some(etcd)) => &etcd.server_cert_sans,
            (Self::EtcdPeer, Some(etcd)) => &etcd.peer_cert_sans,
            _ => &[],
        }
    }

    pub fn profile(self, plan: &Plan) -> Result<Profile, Fault> {
        let client = |name, groups| Ok(Profile::client(Subject::new(name, groups)));
        match self {
            Self::ApiServer => api_server(plan),
            Self::ApiServerKubeletClient => {
                let is_plain = releases::has_plain_kubelet_client(&plan.cluster.kubernetes_version.wanted);
                client(KUBELET_CLIENT, if is_plain { &[] } else { &[ADMINISTRATORS] })
            }
            Self::FrontProxyClient => client("front-proxy-client", &[]),
            Self::EtcdServer | Self::EtcdPeer => etcd_member(plan, self.listed_hosts(&plan.cluster)),
            Self::EtcdHealthcheckClient => client("kube-etcd-healthcheck-client", &[]),
            Self::ApiServerEtcdClient => client("kube-apiserver-etcd-client", &[]),
        }
    }
}

fn api_server(plan: &Plan) -> Result<Profile, Fault> {
    let cluster = &plan.cluster;
    let qualified = format!("kubernetes.default.svc.{}", cluster.networking.dns_domain);
    let service_names = ["kubernetes", "kubernetes.default", "kubernetes.default.svc", &qualified];
    let hosts =
        [(&plan.name).into(), plan.local_api()?.ip().into(), cluster.networking.service_subnet.address(1).into()]
            .into_iter()
            .chain(service_names.map(|name| Host::Name(name.into())))
            .chain(cluster.control_plane_endpoint.iter().map(|endpoint| endpoint.host.clone()))
            .chain(cluster.api_server.cert_sans.iter().cloned());
    Ok(Profile::server(Subject::new("kube-apiserver", &[]), hosts))
}

/// A member is a client too: of its peers, and of itself behind its HTTP gateway.
fn etcd_member(plan: &Plan, listed: &[Host]) -> Result<Profile, Fault> {
    let addresses: [IpAddr; 3] = [plan.local_api()?.ip(), Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
    let hosts = [(&plan.name).into(), Host::Name("localhost".into())]
        .into_iter()
        .chain(addresses.map(Host::from))
        .chain(listed.iter().cloned());
    let server = Profile::server(Subject::new(plan.name.as_str(), &[]), hosts);
    Ok(Profile { usages: vec![Usage::Server, Usage::Client], ..server })
}

/// A client of the API server, whose certificate lives in a kubeconfig.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    Admin,
    SuperAdmin,
    Kubelet,
    ControllerManager,
    Scheduler,
}

impl Identity {
    pub const ALL: [Self; 5] = [Self::Admin, Self::SuperAdmin, Self::Kubelet, Self::ControllerManager, Self::Scheduler];

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Admin => "admin.conf",
            Self::SuperAdmin => "super-admin.conf",
            Self::Kubelet => "kubelet.conf",
            Self::ControllerManager => "controller-manager.conf",
            Self::Scheduler => "scheduler.conf",
        }
    }

    pub fn profile(self, plan: &Plan) -> Profile {
        let client = |name, groups| Profile::client(Subject::new(name, groups));
        match self {
            Self::Admin => client("kubernetes-admin", &[ADMINISTRATORS]),
            Self::SuperAdmin => client("kubernetes-super-admin", &[MASTERS]),
            Self::Kubelet => Profile::node_client(&plan.name),
            Self::ControllerManager => client("system:kube-controller-manager", &[]),
            Self::Scheduler => client("system:kube-scheduler", &[]),
        }
    }

    /// Components use their own node's API server, which is never older than they are during an upgrade.
    pub fn server(self, plan: &Plan) -> Result<Endpoint, Fault> {
        match self {
            Self::Admin | Self::SuperAdmin => plan.cluster_api(),
            Self::Kubelet => plan.node_api(),
            Self::ControllerManager | Self::Scheduler => plan.local_api().map(Endpoint::from),
        }
    }
}

/// Any certificate that a CA issues to a control plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Issued {
    Leaf(Leaf),
    Kubeconfig(Identity),
}

impl Issued {
    /// Those of a control plane of this cluster, by name.
    pub fn all(cluster: &ClusterConfiguration) -> Vec<Self> {
        let leaves = Leaf::ALL.into_iter().filter(|leaf| leaf.ca().belongs_to(cluster)).map(Self::Leaf);
        let mut all: Vec<_> = leaves.chain(Identity::ALL.map(Self::Kubeconfig)).collect();
        all.sort_by_key(|issued| issued.name());
        all
    }

    pub fn name(self) -> String {
        match self {
            Self::Leaf(leaf) => leaf.name(),
            Self::Kubeconfig(identity) => identity.file_name().into(),
        }
    }

    pub fn ca(self) -> Ca {
        match self {
            Self::Leaf(leaf) => leaf.ca(),
            Self::Kubeconfig(_) => Ca::Cluster,
        }
    }

    pub fn profile(self, plan: &Plan) -> Result<Profile, Fault> {
        match self {
            Self::Leaf(leaf) => leaf.profile(plan),
            Self::Kubeconfig(identity) => Ok(identity.profile(plan)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kubelet_client_is_an_administrator_only_where_kubeadm_makes_it_one() {
        let groups = |version: &str| {
            let (plan, _) = Plan::example(&format!("kubernetesVersion: {version}"));
            Leaf::ApiServerKubeletClient.profile(&plan).unwrap().subject.organizations.len()
        };
        assert_eq!(["v1.34.7", "v1.34.8", "v1.36.0", "v1.37.0", "stable-1"].map(groups), [1, 0, 1, 0, 0]);
    }

    #[test]
    fn only_administrators_go_through_the_control_plane_endpoint() {
        let (plan, _) = Plan::example("controlPlaneEndpoint: api.example:443");
        let servers = Identity::ALL.map(|identity| identity.server(&plan).unwrap().to_string());
        assert_eq!(
            servers,
            ["api.example:443", "api.example:443", "192.0.2.1:6443", "192.0.2.1:6443", "192.0.2.1:6443"]
        );
    }
}
