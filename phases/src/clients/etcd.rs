//! An etcd cluster: its membership, and snapshots of its data.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use aws_lc_rs::digest;
use k8s_openapi::api::core::v1::Pod;
use kube::api::ListParams;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::config::ExternalEtcd;
use nodectl_cluster::manifests::etcd::CLIENT_URLS_ANNOTATION;
use nodectl_cluster::pki::{Ca, Leaf};
use nodectl_host::files::Files;
use tokio::time::timeout;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic::{Response, Status};

use self::wire::cluster_client::ClusterClient;
use self::wire::kv_client::KvClient;
use self::wire::maintenance_client::MaintenanceClient;
use self::wire::{AddRequest, ListRequest, MemberId, RangeRequest, SnapshotRequest, StatusRequest, UpdateRequest};
pub use self::wire::{Member, MemberStatus};
use super::api::Api;
use crate::runner::Step;

mod wire {
    tonic::include_proto!("etcdserverpb");
}

const CONNECT_LIMIT: Duration = Duration::from_secs(2);
const CALL_LIMIT: Duration = Duration::from_secs(10);
/// A value may have 1.5 MiB.
const KEYS_PER_PAGE: i64 = 200;

/// Each call tries the endpoints in turn, once. A change that fails may still have happened: list before repeating it.
pub struct Etcd {
    endpoints: Vec<(String, Channel)>,
    tls: ClientTlsConfig,
}

impl Etcd {
    /// With the health-check client's certificate from `pki_dir`.
    pub fn connect(files: &Files, pki_dir: &str, urls: &[String]) -> Result<Self> {
        let read = |stem: &str, extension: &str| files.require(format!("{pki_dir}/{stem}.{extension}"));
        let client = Leaf::EtcdHealthcheckClient.stem();
        let tls = ClientTlsConfig::new()
            .ca_certificate(Certificate::from_pem(read(Ca::Etcd.stem(), "crt")?))
            .identity(Identity::from_pem(read(client, "crt")?, read(client, "key")?));
        Self::with(urls, &tls)
    }

    /// With what [`credentials`] gave.
    pub(crate) fn with_credentials(pem: &[u8], urls: &[String]) -> Result<Self> {
        let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem));
        Self::with(urls, &tls.identity(Identity::from_pem(pem, pem)))
    }

    /// With the API server's own certificate.
    pub fn external(files: &Files, etcd: &ExternalEtcd) -> Result<Self> {
        let mut tls = ClientTlsConfig::new();
        if !etcd.ca_file.is_empty() {
            tls = tls.ca_certificate(Certificate::from_pem(files.require(&etcd.ca_file)?));
        } else if etcd.endpoints.iter().any(|url| url.starts_with("https://")) {
            tls = tls.with_native_roots();
        }
        if !etcd.cert_file.is_empty() {
            tls = tls.identity(Identity::from_pem(files.require(&etcd.cert_file)?, files.require(&etcd.key_file)?));
        }
        Self::with(&etcd.endpoints, &tls)
    }

    fn with(urls: &[String], tls: &ClientTlsConfig) -> Result<Self> {
        let connect = |url: &String| {
            let endpoint = Endpoint::from_shared(url.clone())?.connect_timeout(CONNECT_LIMIT).timeout(CALL_LIMIT);
            // A URL's host keeps the brackets of an IPv6 address, which a certificate does not have.
            let host = endpoint.uri().host().unwrap_or_default().trim_matches(['[', ']']).to_owned();
            let channel = endpoint.tls_config(tls.clone().domain_name(host))?.connect_lazy();
            anyhow::Ok((url.clone(), channel))
        };
        let endpoints = urls.iter().map(connect).collect::<Result<_>>().context("cannot make an etcd client")?;
        Ok(Self { endpoints, tls: tls.clone() })
    }

    /// A client of other members of the same cluster.
    pub fn at(&self, urls: &[String]) -> Result<Self> {
        Self::with(urls, &self.tls)
    }

    /// The members that a quorum agrees on.
    pub async fn members(&self) -> Result<Vec<Member>> {
        self.list(ListRequest { linearizable: true }).await
    }

    /// The members that the first one to answer knows of, which needs no quorum.
    pub async fn known_members(&self) -> Result<Vec<Member>> {
        self.list(ListRequest { linearizable: false }).await
    }

    async fn list(&self, request: ListRequest) -> Result<Vec<Member>> {
        Ok(self.call(async |etcd| ClusterClient::new(etcd).member_list(request).await).await?.members)
    }

    pub async fn status(&self) -> Result<MemberStatus> {
        self.call(async |etcd| MaintenanceClient::new(etcd).status(StatusRequest {}).await).await
    }

    pub async fn add_learner(&self, peer_urls: &str) -> Result<()> {
        let request = AddRequest { peer_urls: peer_urls.split(',').map(String::from).collect(), is_learner: true };
        self.call(async |etcd| ClusterClient::new(etcd).member_add(request.clone()).await).await.map(drop)
    }

    /// Fails until the learner has caught up.
    pub async fn promote(&self, id: u64) -> Result<()> {
        self.call(async |etcd| ClusterClient::new(etcd).member_promote(MemberId { id }).await).await.map(drop)
    }

    pub async fn remove(&self, id: u64) -> Result<()> {
        self.call(async |etcd| ClusterClient::new(etcd).member_remove(MemberId { id }).await).await.map(drop)
    }

    pub async fn set_peer_urls(&self, id: u64, peer_urls: Vec<String>) -> Result<()> {
        let request = UpdateRequest { id, peer_urls };
        self.call(async |etcd| ClusterClient::new(etcd).member_update(request.clone()).await).await.map(drop)
    }

    /// Hands over the rest of each key below `directory`, with its value.
    pub async fn each(&self, directory: &str, mut take: impl FnMut(&str, &[u8])) -> Result<()> {
        let [key, range_end] = ['/', '0'].map(|last| format!("{directory}{last}").into_bytes());
        let mut request = RangeRequest { key, range_end, limit: KEYS_PER_PAGE };
        loop {
            let read =
                async |etcd| KvClient::new(etcd).max_decoding_message_size(usize::MAX).range(request.clone()).await;
            let page = self.call(read).await?;
            for entry in &page.kvs {
                take(&String::from_utf8_lossy(entry.key.get(directory.len()..).unwrap_or_default()), &entry.value);
            }
            let Some(last) = page.kvs.last().filter(|_| page.more) else { return Ok(()) };
            request.key = [&last.key[..], &[0]].concat();
        }
    }

    /// Writes what `etcdutl snapshot restore` reads.
    pub async fn snapshot(&self, mut file: impl Write, step: &Step) -> Result<()> {
        let mut parts = self.call(async |etcd| MaintenanceClient::new(etcd).snapshot(SnapshotRequest {}).await).await?;
        let (mut hash, mut last, mut size) = (digest::Context::new(&digest::SHA256), Vec::new(), 0);
        while let Some(part) = timeout(CALL_LIMIT, parts.message()).await.context("the snapshot has stalled")?? {
            file.write_all(&part.blob)?;
            size += part.blob.len() as u64;
            step.waiting(format!("taking a snapshot of etcd: {} MiB so far", size >> 20));
            hash.update(&std::mem::replace(&mut last, part.blob));
        }
        ensure!(hash.finish().as_ref() == last, "the snapshot does not match its checksum");
        Ok(())
    }

    async fn call<T>(&self, call: impl AsyncFn(Channel) -> Result<Response<T>, Status>) -> Result<T> {
        let mut failures = Vec::new();
        for (url, client) in &self.endpoints {
            match call(client.clone()).await {
                Ok(response) => return Ok(response.into_inner()),
                Err(status) if status.message().starts_with("etcdserver:") => {
                    failures.push(status.message().to_owned())
                }
                Err(status) => failures.push(format!("{url}: {}", anyhow::Error::new(status).root_cause())),
            }
        }
        failures.dedup();
        Err(anyhow!(if failures.is_empty() { "no member's address is known".into() } else { failures.join("; ") }))
    }
}

impl Member {
    /// Its name, or its id if it has never started.
    pub fn label(&self) -> String {
        if self.name.is_empty() { format!("{:x}", self.id) } else { self.name.clone() }
    }

    /// Takes the value of `--initial-advertise-peer-urls`, which may list several.
    pub fn is_at(&self, peer_urls: &str) -> bool {
        peer_urls.split(',').any(|wanted| self.peer_urls.iter().any(|url| url == wanted))
    }
}

/// The health-check client's certificate, its CA and its key from `pki_dir`, as one PEM file.
pub(crate) fn credentials(files: &Files, pki_dir: &str) -> Result<Vec<u8>> {
    let client = Leaf::EtcdHealthcheckClient.stem();
    let names = [format!("{client}.crt"), format!("{}.crt", Ca::Etcd.stem()), format!("{client}.key")];
    let parts = names.iter().map(|name| files.require(format!("{pki_dir}/{name}")));
    Ok(parts.collect::<Result<Vec<_>>>()?.join(&b'\n'))
}

/// The client URLs that the cluster's etcd pods advertise.
pub async fn advertised_urls(api: &Api, step: &Step) -> Result<Vec<String>> {
    let members = ListParams::default().labels("component=etcd,tier=control-plane");
    let pods = api.list::<Pod>(step, Some(SYSTEM_NAMESPACE), &members).await?;
    let annotations = pods.into_iter().filter_map(|pod| pod.metadata.annotations?.remove(CLIENT_URLS_ANNOTATION));
    Ok(annotations.flat_map(|urls| urls.split(',').map(String::from).collect::<Vec<_>>()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_is_known_by_any_of_its_peer_urls() {
        let member = Member { peer_urls: vec!["https://a:2380".into(), "https://b:2380".into()], ..Member::default() };
        assert!(member.is_at("https://b:2380") && member.is_at("https://a:2380,https://b:2380"));
        assert!(!member.is_at("https://c:2380") && !member.is_at(""));
    }
}
