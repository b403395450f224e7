//! A manifest that is on a node, whoever wrote it.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use k8s_openapi::api::core::v1::{Container, EnvVar, HTTPGetAction, Pod, PodSpec, TCPSocketAction};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::{Value, json};

use super::Component;
use super::api_server::ENDPOINT_ANNOTATION;
use super::controllers::REQUEST_RATE;
use super::etcd::Peer;
use crate::access::SYSTEM_NAMESPACE;
use crate::config::{ClusterConfiguration, read_leniently};
use crate::fault::Fault;
use crate::yaml;

/// Flags that nodectl itself leaves out from some version on, and those that etcd reads only on its first start.
const UNTOLD_FLAGS: [&str; 5] = [
    "--initial-cluster",
    "--initial-cluster-state",
    "--experimental-initial-corrupt-check",
    "--experimental-watch-progress-notify-interval",
    "--flex-volume-plugin-dir",
];
const RETIRED_MOUNT: &str = "flexvolume-dir";
/// In seconds: both the delay and the period of the start-up probes that kubeadm writes.
const KUBEADMS_PACE: i32 = 10;

#[derive(Clone, Debug)]
pub struct Manifest {
    pod: Pod,
    main: Container,
}

impl Manifest {
    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        // As the agent reads it. A parser of YAML for each of a pod's types would also add megabytes to the program.
        let read = read_leniently::<Pod>("Pod", yaml::from_bytes(bytes)?);
        let (pod, _unknown) = read.map_err(|faults| Fault::from_text(&faults.to_string()))?;
        let main = pod.spec.as_ref().and_then(|spec| spec.containers.first()).cloned();
        Ok(Self { main: main.ok_or_else(|| Fault::new("the manifest has no container"))?, pod })
    }

    /// In nodectl's own layout, so that two can be compared line by line.
    pub fn to_yaml(&self) -> Result<String, Fault> {
        yaml::to_string(&Pod { status: None, ..self.pod.clone() })
    }

    /// The one whose pod it describes, whatever its file is called.
    pub fn component(&self) -> Option<Component> {
        let metadata = Some(&self.pod.metadata).filter(|it| it.namespace.as_deref() == Some(SYSTEM_NAMESPACE))?;
        Component::ALL.into_iter().find(|component| metadata.name.as_deref() == Some(component.name()))
    }

    pub fn image(&self) -> &str {
        self.main.image.as_deref().unwrap_or_default()
    }

    /// Those of sidecars too.
    pub fn images(&self) -> impl Iterator<Item = &String> {
        self.containers().filter_map(|container| container.image.as_ref())
    }

    pub fn flag(&self, name: &str) -> Option<&str> {
        self.values_of(name).pop()
    }

    /// Of a flag that may be repeated.
    pub fn values_of(&self, name: &str) -> Vec<&str> {
        self.words().filter_map(|word| word.strip_prefix("--")?.strip_prefix(name)?.strip_prefix('=')).collect()
    }

    /// `HTTPS_PROXY` and the like.
    pub fn proxy_environment(&self) -> impl Iterator<Item = &EnvVar> {
        self.main.env.iter().flatten().filter(|variable| variable.name.to_lowercase().ends_with("_proxy"))
    }

    /// Each flag whose value is an absolute path, with that path.
    pub fn named_paths(&self) -> impl Iterator<Item = (&str, &Path)> {
        let flags = self.words().filter_map(|word| word.split_once('='));
        flags.map(|(flag, value)| (flag, Path::new(value))).filter(|(_, path)| path.is_absolute())
    }

    /// Where a path of the container is on the host, if it is mounted from there.
    pub fn on_host(&self, path: &Path) -> Option<PathBuf> {
        let mounts = self.main.volume_mounts.iter().flatten().filter(|mount| path.starts_with(&mount.mount_path));
        let mount = mounts.max_by_key(|mount| mount.mount_path.len())?;
        let volume = self.pod.spec.as_ref()?.volumes.as_ref()?.iter().find(|volume| volume.name == mount.name)?;
        let source = Path::new(&volume.host_path.as_ref()?.path).join(mount.sub_path.as_deref().unwrap_or_default());
        Some(source.components().chain(path.strip_prefix(&mount.mount_path).ok()?.components()).collect())
    }

    /// Where an API server is advertised.
    pub fn api_endpoint(&self) -> Option<SocketAddr> {
        let annotated =
            self.pod.metadata.annotations.as_ref().and_then(|all| all.get(ENDPOINT_ANNOTATION)?.parse().ok());
        annotated.or_else(|| {
            Some(SocketAddr::new(
                self.flag("advertise-address")?.parse().ok()?,
                self.flag("secure-port")?.parse().ok()?,
            ))
        })
    }

    /// Where etcd's data is on the host, which is not always where the container sees it.
    pub fn etcd_data_directory(&self) -> Option<&str> {
        let volume = self.pod.spec.as_ref()?.volumes.as_ref()?.iter().find(|volume| volume.name == "etcd-data")?;
        Some(&volume.host_path.as_ref()?.path)
    }

    /// The members of the etcd cluster that this member joined; none if it founded one.
    pub fn etcd_peers(&self) -> Vec<Peer> {
        let peers = self.flag("initial-cluster").filter(|_| self.flag("initial-cluster-state") == Some("existing"));
        let peer = |entry: &str| entry.split_once('=').map(|(name, url)| Peer { name: name.into(), url: url.into() });
        peers.unwrap_or_default().split(',').filter_map(peer).collect()
    }

    pub fn health_url(&self) -> Option<String> {
        let (probe, address) = self.probe().zip(self.health_address())?;
        let scheme = probe.scheme.as_deref().unwrap_or("http").to_lowercase();
        Some(format!("{scheme}://{address}{}", probe.path.as_deref().unwrap_or("/")))
    }

    pub fn health_address(&self) -> Option<SocketAddr> {
        let HTTPGetAction { host, port, .. } = &self.probe()?;
        let mut ports = self.main.ports.iter().flatten();
        let port = match port {
            IntOrString::Int(number) => *number,
            IntOrString::String(name) => ports.find(|port| port.name.as_ref() == Some(name))?.container_port,
        };
        let host = host.as_ref().and_then(|host| host.parse().ok()).unwrap_or(Ipv4Addr::LOCALHOST.into());
        Some(SocketAddr::new(host, port.try_into().ok()?))
    }

    /// The names of the flags, variables, mounts and containers that `successor` lacks or has otherwise: edits by hand,
    /// or the work of patches.
    pub fn lost_in(&self, successor: &Self) -> Vec<String> {
        let lost: BTreeSet<_> =
            self.settings().difference(&successor.settings()).map(|(name, _)| name.clone()).collect();
        lost.into_iter().collect()
    }

    /// All that [`Self::lost_in`] does not look at, such as its resources and its probes.
    pub fn other_fields(&self) -> Value {
        let main = Container { command: None, args: None, env: None, volume_mounts: None, ..self.main.clone() };
        let without = |spec| PodSpec { containers: vec![main], init_containers: None, ..spec };
        json!({"metadata": self.pod.metadata, "spec": self.pod.spec.clone().map(without)})
    }

    pub fn has_kubeadms_pace(&self) -> bool {
        let pace = self.main.startup_probe.as_ref().map(|probe| (probe.initial_delay_seconds, probe.period_seconds));
        pace == Some((Some(KUBEADMS_PACE), Some(KUBEADMS_PACE)))
    }

    /// Without what nodectl adds to start faster, which is no reason to restart a component that kubeadm set up.
    pub fn untuned(mut self, cluster: &ClusterConfiguration) -> Self {
        if let Some(probe) = self.main.startup_probe.as_mut().filter(|probe| probe.period_seconds == Some(1)) {
            (probe.initial_delay_seconds, probe.period_seconds) = (Some(KUBEADMS_PACE), Some(KUBEADMS_PACE));
            probe.failure_threshold = probe.failure_threshold.map(|seconds| (seconds / KUBEADMS_PACE).max(1));
        }
        let is_ours = |(name, _): &(&str, &str)| cluster.controller_manager.extra_args.get(name).is_none();
        if self.component() == Some(Component::ControllerManager) {
            for (name, value) in REQUEST_RATE.into_iter().filter(is_ours) {
                self.main
                    .command
                    .iter_mut()
                    .for_each(|words| words.retain(|word| *word != format!("--{name}={value}")));
            }
        }
        if let Some(main) = self.pod.spec.as_mut().and_then(|spec| spec.containers.first_mut()) {
            *main = self.main.clone();
        }
        self
    }

    /// The strictest of its HTTP probes. An API server has `/readyz` even where its probes only try the port.
    fn probe(&self) -> Option<HTTPGetAction> {
        let Container { readiness_probe, startup_probe, liveness_probe, .. } = &self.main;
        let mut probes = [readiness_probe, startup_probe, liveness_probe].into_iter().flatten();
        probes.clone().find_map(|probe| probe.http_get.clone()).or_else(|| {
            let TCPSocketAction { host, port } = probes.find_map(|probe| probe.tcp_socket.clone())?;
            let (scheme, path) = (Some("HTTPS".into()), Some("/readyz".into()));
            (self.component() == Some(Component::ApiServer)).then_some(HTTPGetAction {
                host,
                port,
                scheme,
                path,
                ..Default::default()
            })
        })
    }

    fn settings(&self) -> BTreeSet<(String, &str)> {
        let flags =
            self.words().filter(|word| word.starts_with("--")).map(|word| word.split_once('=').unwrap_or((word, "")));
        let flags = flags.filter(|(name, _)| !UNTOLD_FLAGS.contains(name)).map(|(name, value)| (name.into(), value));
        let variables =
            self.main.env.iter().flatten().map(|it| (format!("${}", it.name), it.value.as_deref().unwrap_or_default()));
        let mounts = self.main.volume_mounts.iter().flatten().filter(|mount| mount.name != RETIRED_MOUNT);
        let containers = self.containers().map(|container| (format!("container {}", container.name), ""));
        flags.chain(variables).chain(mounts.map(|mount| (mount.mount_path.clone(), ""))).chain(containers).collect()
    }

    fn containers(&self) -> impl Iterator<Item = &Container> {
        self.pod.spec.iter().flat_map(|spec| spec.init_containers.iter().flatten().chain(&spec.containers))
    }

    fn words(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.main.command.iter().chain(&self.main.args).flatten().map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_container(fields: &str) -> Manifest {
        Manifest::parse(format!("{{kind: Pod, spec: {{containers: [{{name: a, {fields}}}]}}}}").as_bytes()).unwrap()
    }

    #[test]
    fn a_probe_is_found_by_number_or_by_name() {
        let by_name = "ports: [{name: p, containerPort: 7}], livenessProbe: {httpGet: {port: 1}},
            startupProbe: {httpGet: {host: '::1', port: p, path: /up, scheme: HTTPS}}";
        assert_eq!(with_container(by_name).health_url().unwrap(), "https://[::1]:7/up");
        assert_eq!(with_container("livenessProbe: {httpGet: {port: 1}}").health_url().unwrap(), "http://127.0.0.1:1/");
    }

    #[test]
    fn what_was_added_by_hand_is_missed() {
        let old = with_container(
            "command: [a, --kept=1, --changed=1, --audit-log-path=-, --flex-volume-plugin-dir=/f], env: [{name: HTTPS_PROXY}],
             volumeMounts: [{name: audit, mountPath: /audit}]",
        );
        assert_eq!(
            old.lost_in(&with_container("command: [a, --kept=1, --changed=2]")),
            ["$HTTPS_PROXY", "--audit-log-path", "--changed", "/audit"]
        );
    }
}
