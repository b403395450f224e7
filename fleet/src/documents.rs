//! kubeadm's documents for each host, made from the cluster's one file.

use std::collections::BTreeMap;

use nodectl_cluster::config::{
    ApiEndpoint, Arguments, ClusterConfiguration, Configuration, Discovery, FileDiscovery, InitConfiguration,
    JoinConfiguration, JoinControlPlane, Kind, NodeRegistration, Patches,
};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::pki::CertificateKey;
use nodectl_cluster::token::{BootstrapToken, TokenGrant};
use nodectl_cluster::version::Wanted;
use nodectl_cluster::yaml;
use serde_json::Value;

use crate::plan::{Course, Machine};

/// The name of the file by which a host finds the cluster. It has the CA, and no credentials.
pub const DISCOVERY_FILE: &str = "cluster-info.conf";

/// With what the hosts of one run join. They are taken back at its end, and would otherwise expire.
#[derive(Clone)]
pub struct Credentials {
    pub token: BootstrapToken,
    pub key: CertificateKey,
}

pub fn grant(token: &BootstrapToken) -> TokenGrant {
    let description = "For the hosts of one `nodectl cluster apply`".into();
    TokenGrant { token: Some(token.clone()), description, ttl: Some(Duration::hours(2)), ..TokenGrant::default() }
}

/// A host, and the directory on it that has its patches.
pub struct Documents<'a> {
    pub course: &'a Course<'a>,
    pub machine: &'a Machine<'a>,
    pub patches: Option<String>,
}

impl Documents<'_> {
    /// With a token of its own making, `init` would keep that in the node's record.
    pub fn init(&self, token: &BootstrapToken) -> Result<String, Fault> {
        let mut init = self.as_first_control_plane();
        init.bootstrap_tokens.insert(0, grant(token));
        self.with_cluster(&self.course.cluster(), &init)
    }

    /// A host that is to join is judged by the cluster as it is.
    pub fn fitness(&self) -> Result<String, Fault> {
        let (wanted, stored) = (self.course.cluster(), self.course.survey.map(|survey| &survey.cluster));
        self.with_cluster(stored.unwrap_or(&wanted), &self.as_first_control_plane())
    }

    /// What tells which images a host will need, and where its runtime is.
    pub fn images(&self) -> Result<String, Fault> {
        let mut cluster = self.course.cluster();
        cluster.kubernetes_version.wanted = Wanted::Exact(self.course.version.clone());
        self.with_cluster(&cluster, &self.as_first_control_plane())
    }

    pub fn join(&self, discovery_directory: &str, Credentials { token, key }: &Credentials) -> Result<String, Fault> {
        let file = &self.course.wanted.file;
        let (shared, control_plane) = match self.machine.is_control_plane() {
            true => (
                JoinConfiguration { timeouts: file.init.timeouts, ..JoinConfiguration::default() },
                Some(JoinControlPlane { local_api_endpoint: self.api_endpoint(), certificate_key: Some(key.clone()) }),
            ),
            false => (file.join.clone(), None),
        };
        let kube_config_path = format!("{discovery_directory}/{DISCOVERY_FILE}");
        let file = Some(FileDiscovery { kube_config_path });
        let discovery = Discovery { file, tls_bootstrap_token: Some(token.clone()), bootstrap_token: None };
        let (node_registration, patches) = (self.registration(), self.patches());
        text(&[Kind::Join.document(&JoinConfiguration {
            node_registration,
            discovery,
            control_plane,
            patches,
            ..shared
        })])
    }

    /// For the leader's `config apply`, which remembers them. So they are only those that the file has.
    pub fn settings(&self) -> Result<Option<String>, Fault> {
        let cluster =
            self.course.wanted.file.has(Kind::Cluster).then(|| Kind::Cluster.document(&self.course.cluster()));
        let documents = Vec::from_iter(cluster.into_iter().chain(self.of_components()));
        (!documents.is_empty()).then(|| text(&documents)).transpose()
    }

    fn with_cluster(&self, cluster: &ClusterConfiguration, init: &InitConfiguration) -> Result<String, Fault> {
        let own = [Kind::Init.document(init), Kind::Cluster.document(cluster)];
        text(&Vec::from_iter(own.into_iter().chain(self.of_components())))
    }

    fn of_components(&self) -> impl Iterator<Item = Value> {
        let file = &self.course.wanted.file;
        [Kind::Kubelet, Kind::KubeProxy].into_iter().filter(|kind| file.has(*kind)).map(|kind| file.document(kind))
    }

    fn as_first_control_plane(&self) -> InitConfiguration {
        InitConfiguration {
            node_registration: self.registration(),
            local_api_endpoint: self.api_endpoint(),
            patches: self.patches(),
            certificate_key: None,
            ..self.course.wanted.file.init.clone()
        }
    }

    fn registration(&self) -> NodeRegistration {
        let (machine, mut registration) = (self.machine, self.machine.host.registration.clone());
        let mut flags = registration.kubelet_extra_args;
        // A control plane reports the address that it advertises.
        if machine.is_address_chosen && !machine.is_control_plane() {
            flags = Arguments::from([("node-ip", machine.address.to_string())]).with(&flags);
        }
        (registration.name, registration.kubelet_extra_args) = (Some(machine.name.clone()), flags);
        registration
    }

    fn api_endpoint(&self) -> ApiEndpoint {
        ApiEndpoint { advertise_address: Some(self.machine.address), bind_port: self.course.port() }
    }

    fn patches(&self) -> Patches {
        Patches { directory: self.patches.as_ref().map(Into::into) }
    }
}

/// The file's document of this kind, if it has one or a flag has changed it.
pub fn of_kind(file: &Configuration, kind: Kind) -> Result<Option<String>, Fault> {
    let (document, default) = (file.document(kind), Configuration::default().document(kind));
    (document != default).then(|| text(&[document])).transpose()
}

pub fn discovery_files(kubeconfig: String) -> BTreeMap<String, String> {
    BTreeMap::from([(DISCOVERY_FILE.into(), kubeconfig)])
}

fn text(documents: &[Value]) -> Result<String, Fault> {
    Ok(documents.iter().map(yaml::to_string).collect::<Result<Vec<_>, _>>()?.join("---\n"))
}
