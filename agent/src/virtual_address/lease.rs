//! Reads and writes the virtual address's Lease.

use std::io;
use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, Result};
use futures::future::select_ok;
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::Client;
use kube::api::{GetParams, PostParams};
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::paths;
use nodectl_cluster::pki::Identity;
use nodectl_cluster::virtual_address::VirtualAddress;
use nodectl_host::control_plane::manifest;
use nodectl_host::files::Files;
use nodectl_host::{api, api_servers};

use super::election::{LEASE, holder_of};
use crate::api::{code, explain};

pub struct Leases {
    node: String,
    own: Option<Client>,
}

impl Leases {
    pub fn new(node: &NodeName) -> Self {
        Self { node: node.to_string(), own: None }
    }

    /// The next request reads the credentials again, which may have been renewed.
    pub fn disconnect(&mut self) {
        self.own = None;
    }

    /// From the API server's cache, which answers while etcd elects a leader. A write that follows proves it current.
    pub async fn read(&mut self) -> Result<Option<Lease>> {
        match leases(self.own()?).get_with(VirtualAddress::LEASE, &GetParams::any()).await {
            Err(error) if code(&error) == Some(404) => Ok(None),
            found => found.map(Some).map_err(explain),
        }
    }

    pub async fn require_ready(&mut self) -> Result<()> {
        api::require_ready(&self.own()?).await.context("its API server is not ready")
    }

    /// Fails if another has written the Lease since it was `read`.
    pub async fn claim(&mut self, read: Option<Lease>) -> Result<()> {
        let (leases, exists, mut lease) = (leases(self.own()?), read.is_some(), read.unwrap_or_default());
        let (is_own, now) = (holder_of(&lease) == Some(&self.node), Some(MicroTime(Timestamp::now())));
        lease.metadata.name = Some(VirtualAddress::LEASE.into());
        let spec = lease.spec.get_or_insert_default();
        if !is_own {
            spec.holder_identity = Some(self.node.clone());
            spec.acquire_time.clone_from(&now);
            spec.lease_transitions = Some(spec.lease_transitions.map_or(0, |count| count.saturating_add(1)));
        }
        (spec.renew_time, spec.lease_duration_seconds) = (now, LEASE.as_secs().try_into().ok());
        let written = match exists {
            true => leases.replace(VirtualAddress::LEASE, &PostParams::default(), &lease).await,
            false => leases.create(&PostParams::default(), &lease).await,
        };
        written.map(drop).map_err(explain)
    }

    /// Through whichever API server answers, since this node's may be why.
    pub async fn release(&self) -> Result<()> {
        let through = async |server| {
            let leases = leases(connect(server)?);
            let mut lease = leases.get(VirtualAddress::LEASE).await?;
            if holder_of(&lease) == Some(&self.node) {
                lease.spec.get_or_insert_default().holder_identity = None;
                leases.replace(VirtualAddress::LEASE, &PostParams::default(), &lease).await?;
            }
            anyhow::Ok(())
        };
        let (own, known) = (own_server()?, api_servers::read().unwrap_or_default());
        let servers = [own].into_iter().chain(known.spares_for(own));
        select_ok(servers.map(|server| Box::pin(through(server)))).await.map(drop)
    }

    fn own(&mut self) -> Result<Client> {
        let client = self.own.take().map_or_else(|| connect(own_server()?), Ok)?;
        Ok(self.own.insert(client).clone())
    }
}

/// Whether nothing listens where the API server should.
pub fn is_refused(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::ConnectionRefused)
}

fn own_server() -> Result<SocketAddr> {
    let manifest = manifest(&Files::default(), Component::ApiServer)?;
    manifest.and_then(|manifest| manifest.api_endpoint()).context("this node has no API server")
}

fn connect(server: SocketAddr) -> Result<Client> {
    let kubeconfig = Path::new(paths::KUBERNETES_DIR).join(Identity::Scheduler.file_name());
    api::connect_directly(&kubeconfig, server, &server.ip().into())
}

fn leases(client: Client) -> kube::Api<Lease> {
    kube::Api::namespaced(client, SYSTEM_NAMESPACE)
}
