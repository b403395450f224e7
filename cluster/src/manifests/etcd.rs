//! The static pod of a local etcd member.

use std::net::{IpAddr, SocketAddr};

use serde_json::json;

use super::pod::{Health, StaticPod, writable_directory};
use super::{Component, Manifest, ManifestInputs};
use crate::config::{Arguments, LocalEtcd};
use crate::fault::Fault;
use crate::names::{Endpoint, Host};
use crate::plan::Plan;

pub const CLIENT_PORT: u16 = 2379;
pub const PEER_PORT: u16 = 2380;
const METRICS_PORT: u16 = 2381;

/// On each member's mirror pod, which is how a joining node finds the members.
pub const CLIENT_URLS_ANNOTATION: &str = "kubeadm.kubernetes.io/etcd.advertise-client-urls";

/// A member, as the others know it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Peer {
    pub name: String,
    pub url: String,
}

impl Peer {
    /// This node's own member.
    pub fn local(plan: &Plan) -> Result<Self, Fault> {
        let extra = |flag| plan.cluster.etcd.local().and_then(|etcd| etcd.extra_args.get(flag)).map(String::from);
        let url = extra("initial-advertise-peer-urls").unwrap_or(peer_url(plan.local_api()?.ip()));
        Ok(Self { name: extra("name").unwrap_or(plan.name.to_string()), url })
    }
}

pub fn client_url(address: IpAddr) -> String {
    format!("https://{}", SocketAddr::new(address, CLIENT_PORT))
}

/// [`Manifest::etcd_data_directory`], from a manifest's text.
pub fn data_directory(manifest: &[u8]) -> Option<String> {
    Manifest::parse(manifest).ok()?.etcd_data_directory().map(String::from)
}

fn peer_url(address: IpAddr) -> String {
    format!("https://{}", SocketAddr::new(address, PEER_PORT))
}

pub(super) fn pod(manifest_inputs: &ManifestInputs) -> Result<StaticPod, Fault> {
    let plan = manifest_inputs.plan;
    let etcd = plan.cluster.etcd.local().ok_or_else(|| Fault::new("this cluster's etcd is external"))?;
    let image = plan.images(manifest_inputs.release).etcd(etcd);
    let arguments = arguments(manifest_inputs, etcd, image.version)?.with(&etcd.extra_args);
    let certificates = writable_directory("etcd-certs", &plan.cluster.pki_file("etcd"));
    Ok(StaticPod {
        component: Component::Etcd,
        image: image.reference,
        environment: etcd.extra_envs.clone(),
        mounts: vec![writable_directory("etcd-data", &etcd.data_dir), certificates],
        requests: json!({"cpu": "100m", "memory": "100Mi"}),
        annotation: Some((CLIENT_URLS_ANNOTATION, client_url(plan.local_api()?.ip()))),
        health: health(&arguments, plan.loopback()?, image.version),
        arguments,
    })
}

fn arguments(manifest_inputs: &ManifestInputs, etcd: &LocalEtcd, version: (u64, u64, u64)) -> Result<Arguments, Fault> {
    let plan = manifest_inputs.plan;
    let (address, loopback) = (plan.local_api()?.ip(), plan.loopback()?);
    let pki = |name| plan.cluster.pki_file(name);
    let alone = [Peer::local(plan)?];
    let peers = if manifest_inputs.etcd_peers.is_empty() { &alone } else { manifest_inputs.etcd_peers };
    let peers: Vec<_> =
        peers.iter().flat_map(|Peer { name, url }| url.split(',').map(move |url| format!("{name}={url}"))).collect();
    let mut arguments = Arguments::from([
        ("advertise-client-urls", client_url(address)),
        ("cert-file", pki("etcd/server.crt")),
        ("client-cert-auth", "true".into()),
        ("data-dir", etcd.data_dir.clone()),
        ("initial-advertise-peer-urls", peer_url(address)),
        ("initial-cluster", peers.join(",")),
        ("key-file", pki("etcd/server.key")),
        ("listen-client-urls", format!("{},{}", client_url(loopback), client_url(address))),
        ("listen-metrics-urls", format!("http://{}", SocketAddr::new(loopback, METRICS_PORT))),
        ("listen-peer-urls", peer_url(address)),
        ("name", plan.name.to_string()),
        ("peer-cert-file", pki("etcd/peer.crt")),
        ("peer-client-cert-auth", "true".into()),
        ("peer-key-file", pki("etcd/peer.key")),
        ("peer-trusted-ca-file", pki("etcd/ca.crt")),
        ("snapshot-count", "10000".into()),
        ("trusted-ca-file", pki("etcd/ca.crt")),
    ]);
    if !manifest_inputs.etcd_peers.is_empty() {
        arguments.push("initial-cluster-state", "existing");
    }
    if version >= (3, 6, 0) {
        arguments.push("feature-gates", "InitialCorruptCheck=true");
        arguments.push("watch-progress-notify-interval", "5s");
    } else {
        arguments.push("experimental-initial-corrupt-check", "true");
        arguments.push("experimental-watch-progress-notify-interval", "5s");
    }
    Ok(arguments)
}

/// etcd answers probes without a client certificate only at its metrics URLs.
fn health(arguments: &Arguments, loopback: IpAddr, version: (u64, u64, u64)) -> Health {
    let url = arguments.get("listen-metrics-urls").and_then(|urls| urls.split(',').next()?.split_once("://"));
    let endpoint = url.and_then(|(_, rest)| rest.trim_end_matches('/').parse::<Endpoint>().ok());
    let host = match endpoint.as_ref().map(|endpoint| &endpoint.host) {
        Some(Host::Address(address)) => *address,
        _ => loopback,
    };
    let (live, ready) = match version {
        _ if version >= (3, 5, 11) => ("/livez", "/readyz"),
        _ => ("/health?exclude=NOSPACE&serializable=true", "/health?serializable=false"),
    };
    Health {
        tls: url.is_some_and(|(scheme, _)| scheme == "https"),
        host: Some(host),
        port: endpoint.and_then(|endpoint| endpoint.port).unwrap_or(METRICS_PORT),
        started: ready,
        live,
        ready: Some(ready),
    }
}
