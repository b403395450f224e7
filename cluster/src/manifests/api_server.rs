//! kube-apiserver's static pod.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use super::pod::{Health, StaticPod, certificate_mounts, environment, merge_mounts, mount};
use super::{Component, ManifestInputs, etcd};
use crate::config::{Arguments, Etcd, ExternalEtcd, HostPathMount, PathType};
use crate::fault::Fault;
use crate::plan::Plan;

/// On each API server's pod: where it is advertised.
pub const ENDPOINT_ANNOTATION: &str = "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint";

pub fn pod(manifest_inputs: &ManifestInputs) -> Result<StaticPod, Fault> {
    let plan = manifest_inputs.plan;
    let (own, address) = (&plan.cluster.api_server, plan.local_api()?);
    let mut mounts = certificate_mounts(plan);
    if let Etcd::External(external) = &plan.cluster.etcd {
        mounts.extend(etcd_mounts(external, &mounts));
    }
    let arguments = arguments(plan)?.with(&own.extra_args);
    let port = arguments.get("secure-port").and_then(|port| port.parse().ok()).unwrap_or(address.port());
    Ok(StaticPod {
        component: Component::ApiServer,
        image: plan.images(manifest_inputs.release).kubernetes(Component::ApiServer.name()),
        arguments,
        environment: environment(plan, &own.extra_envs),
        mounts: merge_mounts(mounts, &own.extra_volumes),
        requests: json!({"cpu": "250m"}),
        annotation: Some((ENDPOINT_ANNOTATION, address.to_string())),
        health: Health {
            tls: true,
            host: Some(address.ip()),
            port,
            started: "/livez",
            live: "/livez",
            ready: Some("/readyz"),
        },
    })
}

fn arguments(plan: &Plan) -> Result<Arguments, Fault> {
    let (cluster, address) = (&plan.cluster, plan.local_api()?);
    let pki = |name| cluster.pki_file(name);
    let mut arguments = Arguments::from([
        ("advertise-address", address.ip().to_string()),
        ("allow-privileged", "true".into()),
        ("client-ca-file", pki("ca.crt")),
        ("enable-admission-plugins", "NodeRestriction".into()),
        ("enable-bootstrap-token-auth", "true".into()),
        ("kubelet-client-certificate", pki("apiserver-kubelet-client.crt")),
        ("kubelet-client-key", pki("apiserver-kubelet-client.key")),
        ("kubelet-preferred-address-types", "InternalIP,ExternalIP,Hostname".into()),
        ("proxy-client-cert-file", pki("front-proxy-client.crt")),
        ("proxy-client-key-file", pki("front-proxy-client.key")),
        ("requestheader-allowed-names", "front-proxy-client".into()),
        ("requestheader-client-ca-file", pki("front-proxy-ca.crt")),
        ("requestheader-extra-headers-prefix", "X-Remote-Extra-".into()),
        ("requestheader-group-headers", "X-Remote-Group".into()),
        ("requestheader-username-headers", "X-Remote-User".into()),
        ("secure-port", address.port().to_string()),
        ("service-account-issuer", format!("https://kubernetes.default.svc.{}", cluster.networking.dns_domain)),
        ("service-account-key-file", pki("sa.pub")),
        ("service-account-signing-key-file", pki("sa.key")),
        ("service-cluster-ip-range", cluster.networking.service_subnet.to_string()),
        ("tls-cert-file", pki("apiserver.crt")),
        ("tls-private-key-file", pki("apiserver.key")),
    ]);
    // The API server takes its authorizers from a file or from the flag, and refuses both together.
    if cluster.api_server.extra_args.get("authorization-config").is_none() {
        arguments.push("authorization-mode", "Node,RBAC");
    }
    let (servers, files) = match &cluster.etcd {
        Etcd::External(etcd) => {
            (etcd.endpoints.join(","), [&etcd.ca_file, &etcd.cert_file, &etcd.key_file].map(String::clone))
        }
        Etcd::Local(local) => {
            let advertised = local.extra_args.get("advertise-client-urls").map(String::from);
            let files = ["etcd/ca.crt", "apiserver-etcd-client.crt", "apiserver-etcd-client.key"].map(pki);
            (advertised.unwrap_or(etcd::client_url(plan.loopback()?)), files)
        }
    };
    arguments.push("etcd-servers", servers);
    for (flag, file) in ["etcd-cafile", "etcd-certfile", "etcd-keyfile"].into_iter().zip(files) {
        if !file.is_empty() {
            arguments.push(flag, file);
        }
    }
    Ok(arguments)
}

/// The directories of an external etcd's files, less those that another mount already shows.
fn etcd_mounts(etcd: &ExternalEtcd, mounted: &[HostPathMount]) -> Vec<HostPathMount> {
    let directories: BTreeSet<&Path> = etcd.files().filter_map(|file| Path::new(file).parent()).collect();
    let is_shown = |directory: &Path| {
        mounted.iter().any(|mount| directory.starts_with(&mount.host_path))
            || directories.iter().any(|other| *other != directory && directory.starts_with(other))
    };
    let needed = directories.iter().filter(|directory| !is_shown(directory)).enumerate();
    needed
        .map(|(index, path)| {
            mount(&format!("etcd-certs-{index}"), &path.to_string_lossy(), PathType::DirectoryOrCreate)
        })
        .collect()
}
