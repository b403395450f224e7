//! This node as its own files describe it, whether nodectl or kubeadm set it up.

use std::net::SocketAddr;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result};
use nodectl_cluster::config::{
    ApiEndpoint, Argument, Arguments, ClusterConfiguration, Etcd, NodeRegistration, RuntimeSocket,
};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubelet::flags_file;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::{Endpoint, NodeName};
use nodectl_cluster::pki::Certificate;
use nodectl_cluster::plan::Plan;
use nodectl_cluster::record::{NodeAgent, NodeRecord, Role};
use nodectl_cluster::releases::Release;
use nodectl_cluster::{paths, yaml};
pub use nodectl_host::control_plane::manifest;
use nodectl_host::files::Files;
use nodectl_host::pki::Installed;

use crate::clients::api::Api;
use crate::environment::Environment;
use crate::preflight::machine;
use crate::request::{Options, Request};
use crate::setup::{Choices, Setup, surroundings};

const SOCKET_FLAG: &str = "container-runtime-endpoint";

pub struct Local {
    pub name: NodeName,
    pub socket: RuntimeSocket,
    /// None on a node that kubeadm set up.
    pub record: Option<NodeRecord>,
    /// That of its API server, if it has one.
    pub endpoint: Option<ApiEndpoint>,
    pub flags: Arguments,
}

impl Local {
    pub fn examine(environment: &Environment) -> Result<Self> {
        let files = &environment.files;
        if !files.exists(paths::KUBELET_KUBECONFIG) {
            let fault = Fault::new(format!("this host is not a node: it has no {}", paths::KUBELET_KUBECONFIG));
            return Err(fault.help("run this on a node that `init` or `join` has set up").into());
        }
        if environment.is_this_machine() {
            machine::require_root()?;
        }
        let record = environment.record()?;
        let flags = flags(files)?;
        let api_server = manifest(files, Component::ApiServer)?.map(|manifest| {
            let missing = format!("{} does not say where it is advertised", Component::ApiServer.manifest_path());
            manifest.api_endpoint().context(missing)
        });
        let endpoint = |at: SocketAddr| ApiEndpoint { advertise_address: Some(at.ip()), bind_port: at.port() };
        Ok(Self {
            name: record.as_ref().map_or_else(|| certified_name(environment), |record| Ok(record.name.clone()))?,
            socket: socket(environment)?,
            endpoint: api_server.transpose()?.map(endpoint),
            record,
            flags,
        })
    }

    pub fn is_control_plane(&self) -> bool {
        self.endpoint.is_some()
    }

    pub fn agent(&self) -> NodeAgent {
        self.record.as_ref().map_or(NodeAgent::Kubelet, |record| record.node_agent)
    }

    /// The one with the most rights.
    pub fn kubeconfig(&self) -> &'static Path {
        Path::new(if self.is_control_plane() { paths::ADMIN_KUBECONFIG } else { paths::KUBELET_KUBECONFIG })
    }

    /// A control plane asks its own API server, since the endpoint may be what is about to change.
    pub async fn api(&self, environment: &Environment, retry_for: Duration) -> Result<Api> {
        match self.address() {
            Some(own) => environment.api_through(self.kubeconfig(), &Endpoint::from(own).url(), retry_for).await,
            None => environment.api_at(self.kubeconfig(), retry_for).await,
        }
    }

    /// That of its API server.
    pub fn address(&self) -> Option<SocketAddr> {
        self.endpoint.as_ref().and_then(|own| Some(SocketAddr::new(own.advertise_address?, own.port())))
    }

    /// This node in a cluster of this configuration, with the agent's flags as they are.
    pub(crate) async fn setup(
        &self,
        environment: &Rc<Environment>,
        cluster: ClusterConfiguration,
        options: &Options,
    ) -> Result<Setup> {
        let (cri_socket, kubelet_extra_args) = (Some(self.socket.clone()), self.flags.clone());
        let plan = Plan {
            cluster,
            name: self.name.clone(),
            registration: NodeRegistration { cri_socket, kubelet_extra_args, ..NodeRegistration::default() },
            endpoint: self.endpoint.clone().unwrap_or_default(),
            surroundings: surroundings::survey(environment).await?,
        };
        let record = self.record.as_ref();
        let role = if self.is_control_plane() { Role::ControlPlane } else { Role::Worker };
        let choices = Choices {
            role: record.map_or(role, |record| record.role),
            agent: self.agent(),
            pod_network: record.map(|record| record.pod_network).unwrap_or_default(),
            token: record.and_then(|record| record.token.clone()),
            renews_by_hand: record.is_some_and(|record| record.renews_by_hand),
        };
        Ok(Setup::new(environment.clone(), plan, options, choices))
    }

    /// The same while the cluster cannot be asked. It knows only where the certificates and etcd are, and renders nothing.
    pub(crate) async fn setup_alone(&self, environment: &Rc<Environment>, options: &Options) -> Result<Setup> {
        let (files, mut cluster) = (&environment.files, ClusterConfiguration::default());
        if self.is_control_plane() {
            cluster.certificates_dir = Installed::find(&self.name)?.pki().plan.cluster.certificates_dir.clone();
            if !files.exists(Component::Etcd.manifest_path()) {
                cluster.etcd = Etcd::External(crate::etcd::as_api_server_sees_it(files)?);
            }
        }
        self.setup(environment, cluster, options).await
    }

    /// The same, with the timeouts that the operator has asked for.
    pub(crate) async fn setup_alone_for(&self, environment: &Rc<Environment>, request: &Request) -> Result<Setup> {
        let mut setup = self.setup_alone(environment, &request.options).await?;
        setup.timeouts = request.configuration.init.timeouts;
        Ok(setup)
    }

    /// The agent's flags, but for those that `release` has no use for or sets anew.
    pub fn flags_for(&self, release: &Release) -> Arguments {
        let is_retired = |name: &str| {
            name == SOCKET_FLAG || name == "pod-infra-container-image" && !release.minor.kubelet_takes_sandbox_image
        };
        Arguments(self.flags.0.iter().filter(|flag| !is_retired(&flag.name)).cloned().collect())
    }
}

/// The runtime that the node's agent uses. A flag wins over its configuration.
pub fn socket(environment: &Environment) -> Result<RuntimeSocket> {
    let flagged = flags(&environment.files)?.get(SOCKET_FLAG).and_then(|socket| socket.parse().ok());
    surroundings::node_socket(environment, surroundings::extra_socket(environment).or(flagged))
}

/// Those in `kubeadm-flags.env`.
pub fn flags(files: &Files) -> Result<Arguments> {
    parse_flags(&files.read(paths::KUBELET_FLAGS)?.unwrap_or_default())
}

pub fn parse_flags(bytes: &[u8]) -> Result<Arguments> {
    let pairs = yaml::decode(bytes).and_then(|text| flags_file::parse(&text));
    let pairs = pairs.map_err(|fault| fault.at(paths::KUBELET_FLAGS))?;
    Ok(Arguments(pairs.into_iter().map(|(name, value)| Argument { name, value }).collect()))
}

/// The name in the node's certificate, which is the one that the cluster knows it by.
pub fn certified_name(environment: &Environment) -> Result<NodeName> {
    let kubeconfig = environment.kubeconfig(Path::new(paths::KUBELET_KUBECONFIG))?;
    let nameless = || format!("{} has no node's certificate to take this node's name from", paths::KUBELET_KUBECONFIG);
    let pem = kubeconfig.user().and_then(|user| user.client_certificate_data.as_ref()).with_context(nameless)?;
    let certificate = Certificate::from_pem(&pem.0)?;
    Ok(certificate.subject().common_name.strip_prefix("system:node:").with_context(nameless)?.parse()?)
}
