//! A pod's sandbox: its namespaces, names, resolver and host ports.

mod dns;

mod orphans;
mod shims;
mod stranded;
pub mod user_namespace;

use std::fs;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::ContainerPort;
use k8s_openapi::api::node::v1::RuntimeClass;
use nodectl_cluster::kubelet::{Features, Settings};
use nodectl_host::files;
use nodectl_host::runtime::{Abilities, Runtime, cri, labels};
use tokio::sync::watch;

pub use self::orphans::{clear_orphans, free_addresses_beside_kubelet};
pub use self::stranded::stop_stranded;
use crate::api::{Api, Events, explain};
use crate::cgroups::PodCgroups;
use crate::containers::{pod_labels, security, to_cri};
use crate::logs;
use crate::pod::size::Sizing;
use crate::pod::sysctls::dotted;
use crate::pod::{Grant, Pod, hostname};

pub struct Sandboxes {
    pub settings: Arc<Settings>,
    pub runtime: Runtime,
    pub api: Api,
    pub events: Events,
    pub features: Features,
    pub abilities: watch::Receiver<Abilities>,
}

impl Sandboxes {
    pub async fn run(&self, grant: &Grant, attempt: u32) -> Result<()> {
        let (config, handler) = (self.config(grant, attempt)?, self.handler(&grant.pod).await?);
        // A runtime that does not know of them would run the pod as the host's own users.
        ensure!(
            grant.assignment.user_ids.is_none() || self.abilities.borrow().of_handler(&handler).user_namespaces,
            "RuntimeClass handler {handler:?} does not support user namespaces"
        );
        grant.assignment.user_ids.map(|ids| user_namespace::record(&grant.pod.uid, ids)).transpose()?;
        for (reason, message) in dns::warnings(&grant.pod, &self.settings, self.host_resolver()?.as_deref()) {
            self.events.warning(grant.pod.reference(), reason, message);
        }
        fs::create_dir_all(&config.log_directory).with_context(|| format!("cannot make {}", config.log_directory))?;
        self.runtime.run_sandbox_with(config, &handler).await?;
        Ok(())
    }

    /// The name in the runtime's own configuration for the pod's RuntimeClass; empty for its default.
    async fn handler(&self, pod: &Pod) -> Result<String> {
        let Some(name) = pod.spec.runtime_class_name.as_deref().filter(|name| !name.is_empty()) else {
            return Ok(String::new());
        };
        let class = self.api.request(async |client| kube::Api::<RuntimeClass>::all(client).get(name).await).await;
        Ok(class.map_err(explain).with_context(|| format!("cannot read the RuntimeClass {name:?}"))?.handler)
    }

    fn host_resolver(&self) -> Result<Option<String>> {
        let read = |path| {
            files::read(path)
                .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
                .with_context(|| format!("cannot read resolvConf, {path:?}"))
        };
        self.settings.resolv_conf.as_ref().map(read).transpose()
    }

    /// The runtime wants this again with each container.
    pub fn config(&self, grant: &Grant, attempt: u32) -> Result<cri::PodSandboxConfig> {
        let (pod, settings, host_resolver) = (&*grant.pod, &self.settings, self.host_resolver()?);
        let sysctls = pod.spec.security_context.iter().flat_map(|context| context.sysctls.iter().flatten());
        let (sizing, mut without_overhead) = (Sizing::of(settings, &self.features, grant), pod.clone());
        without_overhead.spec.overhead = None;
        Ok(cri::PodSandboxConfig {
            metadata: Some(cri::PodSandboxMetadata {
                name: pod.name.clone(),
                uid: pod.uid.clone(),
                namespace: pod.namespace.clone(),
                attempt,
            }),
            hostname: if pod.on_host_network() { String::new() } else { hostname::kernel_hostname(pod, settings)? },
            log_directory: logs::directory(settings, pod).to_string_lossy().into(),
            dns_config: Some(dns::config(pod, settings, host_resolver.as_deref())),
            port_mappings: pod
                .containers()
                .flat_map(|container| container.ports.iter().flatten())
                .map(port_mapping)
                .collect(),
            labels: pod.metadata.labels.clone().into_iter().flatten().chain(pod_labels(pod)).collect(),
            annotations: pod.annotations_on_node(),
            linux: Some(cri::LinuxPodSandboxConfig {
                cgroup_parent: PodCgroups::new(settings).parent_for(pod).path(),
                // A runtime that makes a virtual machine of each pod sizes it by these.
                resources: Some(to_cri(sizing.pod(&without_overhead, |_| None))),
                overhead: Some(to_cri(sizing.overhead(pod))),
                security_context: Some(security::for_sandbox(grant)),
                sysctls: sysctls.map(|sysctl| (dotted(&sysctl.name), sysctl.value.clone())).collect(),
            }),
        })
    }

    pub async fn remove_all(&self, pod: &Pod) -> Result<()> {
        for sandbox in self.runtime.sandboxes(&[(labels::POD_UID, &pod.uid)]).await? {
            self.runtime.remove_sandbox(&sandbox.id).await?;
        }
        Ok(())
    }
}

fn port_mapping(port: &ContainerPort) -> cri::PortMapping {
    cri::PortMapping {
        protocol: port.protocol.as_deref().and_then(cri::Protocol::from_str_name).unwrap_or(cri::Protocol::Tcp).into(),
        container_port: port.container_port,
        host_port: port.host_port.unwrap_or_default(),
        host_ip: port.host_ip.clone().unwrap_or_default(),
    }
}
