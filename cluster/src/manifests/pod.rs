//! What the static pods of a control plane have in common.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use k8s_openapi::api::core::v1::EnvVar;
use serde_json::{Value, json};

use super::Component;
use crate::access::SYSTEM_NAMESPACE;
use crate::config::{Arguments, HostPathMount, PathType};
use crate::duration::Duration;
use crate::plan::Plan;

/// Where distributions keep the certificates to which `/etc/ssl/certs` links.
pub const TRUST_DIRECTORIES: [&str; 5] = [
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
    "/etc/ca-certificates",
    "/usr/share/ca-certificates",
    "/usr/local/share/ca-certificates",
];

/// Where a component answers its probes.
#[derive(Clone, Debug)]
pub struct Health {
    pub tls: bool,
    /// None when it listens on every address.
    pub host: Option<IpAddr>,
    pub port: u16,
    pub started: &'static str,
    pub(super) live: &'static str,
    pub ready: Option<&'static str>,
}

impl Health {
    /// The URL that answers 200 once the component does its work.
    pub fn url(&self) -> String {
        self.url_of(self.started)
    }

    /// That of its readiness probe, if it has one.
    pub fn ready_url(&self) -> String {
        self.url_of(self.ready.unwrap_or(self.started))
    }

    fn url_of(&self, path: &str) -> String {
        let address = SocketAddr::new(self.host.unwrap_or(Ipv4Addr::LOCALHOST.into()), self.port);
        format!("{}://{address}{path}", if self.tls { "https" } else { "http" })
    }

    fn probe(&self, path: &str, period: u64, failures: u64) -> Value {
        json!({
            "httpGet": {"scheme": if self.tls { "HTTPS" } else { "HTTP" }, "host": self.host, "port": "probe-port", "path": path},
            "periodSeconds": period,
            "failureThreshold": failures,
            "timeoutSeconds": 15,
        })
    }
}

pub struct StaticPod {
    pub component: Component,
    pub image: String,
    pub arguments: Arguments,
    pub environment: Vec<EnvVar>,
    pub mounts: Vec<HostPathMount>,
    pub requests: Value,
    pub annotation: Option<(&'static str, String)>,
    pub health: Health,
}

impl StaticPod {
    pub fn manifest(self, time_to_start: Duration) -> Value {
        let Self { component, health, .. } = &self;
        let mut liveness = health.probe(health.live, 10, 8);
        liveness["initialDelaySeconds"] = 10.into();
        let mount = |mount: &HostPathMount| json!({"name": mount.name, "mountPath": mount.mount_path, "readOnly": mount.read_only.then_some(true)});
        let mut volumes: Vec<_> = self.mounts.iter().collect();
        volumes.sort_by_key(|volume| &volume.name);
        let volume = |mount: &HostPathMount| json!({"name": mount.name, "hostPath": {"path": mount.host_path, "type": mount.path_type}});
        without_nulls(json!({
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {
                "name": component.name(),
                "namespace": SYSTEM_NAMESPACE,
                "labels": {"component": component.name(), "tier": "control-plane"},
                "annotations": self.annotation.as_ref().map(|(key, value)| json!({*key: value})),
            },
            "spec": {
                "containers": [{
                    "name": component.name(),
                    "image": self.image,
                    "imagePullPolicy": "IfNotPresent",
                    "command": self.arguments.command(component.name()),
                    "env": Some(&self.environment).filter(|environment| !environment.is_empty()),
                    "ports": [{"name": "probe-port", "containerPort": health.port, "protocol": "TCP"}],
                    "resources": {"requests": self.requests},
                    "startupProbe": health.probe(health.started, 1, time_to_start.0.as_secs().clamp(1, i32::MAX as u64)),
                    "readinessProbe": health.ready.map(|path| health.probe(path, 1, 3)),
                    "livenessProbe": liveness,
                    "volumeMounts": self.mounts.iter().map(mount).collect::<Value>(),
                }],
                "hostNetwork": true,
                "priority": 2_000_001_000,
                "priorityClassName": "system-node-critical",
                "securityContext": {"seccompProfile": {"type": "RuntimeDefault"}},
                "volumes": volumes.into_iter().map(volume).collect::<Value>(),
            },
        }))
    }
}

/// A JSON patch must find absent what the manifest leaves out.
fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            let set = fields.into_iter().filter(|(_, value)| !value.is_null());
            set.map(|(key, value)| (key, without_nulls(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        scalar => scalar,
    }
}

/// A host path, seen read-only at the same place.
pub fn mount(name: &str, path: &str, path_type: PathType) -> HostPathMount {
    HostPathMount {
        name: name.into(),
        host_path: path.into(),
        mount_path: path.into(),
        read_only: true,
        path_type: Some(path_type),
    }
}

pub fn writable_directory(name: &str, path: &str) -> HostPathMount {
    HostPathMount { read_only: false, ..mount(name, path, PathType::DirectoryOrCreate) }
}

/// The cluster's certificates, and those that the host trusts.
pub fn certificate_mounts(plan: &Plan) -> Vec<HostPathMount> {
    let directory = |name: &str, path| mount(name, path, PathType::DirectoryOrCreate);
    let trusted = plan.surroundings.trust_directories.iter().map(|path| directory(&path[1..].replace('/', "-"), path));
    [directory("k8s-certs", &plan.cluster.certificates_dir), directory("ca-certs", "/etc/ssl/certs")]
        .into_iter()
        .chain(trusted)
        .collect()
}

/// In the order of their names. One of `extra` replaces the default of its name.
pub fn merge_mounts(defaults: Vec<HostPathMount>, extra: &[HostPathMount]) -> Vec<HostPathMount> {
    let by_name: BTreeMap<_, _> = defaults.iter().chain(extra).map(|mount| (&mount.name, mount)).collect();
    by_name.into_values().cloned().collect()
}

/// The host's proxy settings and the operator's variables, which win.
pub fn environment(plan: &Plan, extra: &[EnvVar]) -> Vec<EnvVar> {
    let inherited = plan.surroundings.proxy_environment.iter();
    // The order stays, since a variable may refer to those before it.
    inherited.filter(|proxy| extra.iter().all(|own| own.name != proxy.name)).chain(extra).cloned().collect()
}
