//! Turns a container of a pod into what the runtime needs to run it.

mod annotations;
mod devices;
mod env_file;
mod environment;
mod hosts_file;
mod limits;
mod mounts;
mod removal;
pub mod security;
mod services;
mod termination;

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::os::unix::fs::symlink;
use std::sync::Arc;
use std::{fs, io};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::Container;
use nodectl_cluster::kubelet::{IdSet, Settings};
use nodectl_cluster::paths;
use nodectl_host::cgroups::Limits;
use nodectl_host::runtime::{self, Abilities, Runtime, cri, labels};
use tokio::sync::watch;

pub use self::annotations::ContainerAnnotations;
pub use self::limits::{size_in, to_cri};
pub use self::services::{Services, follow_services};
pub use self::termination::termination_message;
use crate::api::Objects;
use crate::devices::DevicePlugins;
use crate::machine::Machine;
use crate::pod::budget::Budget;
use crate::pod::expansion::expand_all;
use crate::pod::size::Sizing;
use crate::pod::{Grant, Pod};
use crate::{logs, volumes};

#[cfg(test)]
pub use self::services::only_api_service;

/// What it takes to make any pod's containers.
pub struct Containers {
    pub settings: Arc<Settings>,
    pub machine: Arc<Machine>,
    pub runtime: Runtime,
    pub objects: Objects,
    pub services: watch::Receiver<Services>,
    pub abilities: watch::Receiver<Abilities>,
    pub device_plugins: Arc<DevicePlugins>,
}

impl Containers {
    /// Lets go of what was kept for the pod's restarts.
    pub fn forget(&self, pod: &Pod) {
        self.objects.forget(&pod.uid);
    }

    pub fn link_log(&self, pod: &Pod, name: &str, id: &str, attempt: u32) -> io::Result<()> {
        fs::create_dir_all(paths::CONTAINER_LOGS_DIR)?;
        symlink(logs::directory(&self.settings, pod).join(log_name(name, attempt)), logs::link(pod, name, id))
    }

    pub async fn resize(&self, grant: &Grant, container: &Container, id: &str, size: Limits) -> runtime::Result<()> {
        self.runtime.resize_container(id, self.resources(grant, container, size)).await
    }

    /// The runtime leaves the other resources as they are.
    pub async fn set_cpus(&self, id: &str, cpus: &IdSet) -> runtime::Result<()> {
        let resources = cri::LinuxContainerResources { cpuset_cpus: cpus.to_string(), ..Default::default() };
        self.runtime.resize_container(id, resources).await
    }
}

/// One run of a container that is about to begin.
pub struct Launch<'a> {
    pub containers: &'a Containers,
    pub grant: &'a Grant,
    pub container: &'a Container,
    pub image: &'a cri::Image,
    /// Those of its image volumes, by the volume's name.
    pub volume_images: &'a BTreeMap<String, cri::ImageSpec>,
    /// The runtime's name for that of the sandbox.
    pub handler: &'a str,
    pub addresses: &'a [IpAddr],
    /// The id of the container whose processes an ephemeral one is to see.
    pub target: Option<&'a str>,
    pub attempt: u32,
    pub streak: u32,
    pub round: u32,
}

impl Launch<'_> {
    /// Also makes the files that the container mounts and logs to.
    pub async fn config(&self) -> Result<cri::ContainerConfig> {
        let Self { containers, grant: grant @ Grant { pod, .. }, container, image, attempt, streak, round, .. } = *self;
        let size = Sizing::of(&containers.settings, &containers.machine.features, grant).container(pod, container);
        let mut security_context =
            security::for_container(grant, container, image, containers.settings.seccomp_default)?;
        if let Some(name) = pod.target_of(&container.name) {
            let id = self.target.with_context(|| format!("unable to find target container {name}"))?;
            security::share_processes_of(id, &mut security_context);
        }
        security_context.supplemental_groups.extend(volumes::groups(pod)?);
        let mut budget = Budget::for_command();
        let devices = self.devices().await?;
        let variables = environment::resolve(self, &mut budget).await?.or(devices.variables);
        let mut expanded = |words| expand_all(words, |name| variables.text(name), &mut budget);
        let (command, args) = (expanded(&container.command)?, expanded(&container.args)?);
        let log_directory = logs::directory(&containers.settings, pod).join(&container.name);
        fs::create_dir_all(&log_directory).with_context(|| format!("cannot make {}", log_directory.display()))?;
        let (mounts, block_devices) = self.mounts(&variables, devices.mounts).await?;
        let own_label = (labels::CONTAINER_NAME.into(), container.name.clone());
        Ok(cri::ContainerConfig {
            metadata: Some(cri::ContainerMetadata { name: container.name.clone(), attempt }),
            // By id, so that what runs is the image whose user was checked, even if its tag has moved since.
            image: Some(cri::ImageSpec {
                image: image.id.clone(),
                user_specified_image: container.image.clone().unwrap_or_default(),
            }),
            command,
            args,
            working_dir: container.working_dir.clone().unwrap_or_default(),
            mounts,
            devices: [block_devices, devices.nodes].concat(),
            cdi_devices: devices.cdi_ids.into_iter().map(|name| cri::CdiDevice { name }).collect(),
            labels: pod_labels(pod).into_iter().chain([own_label]).collect(),
            annotations: devices
                .annotations
                .into_iter()
                .chain(annotations::write(pod, container, size, attempt, streak, round))
                .collect(),
            log_path: log_name(&container.name, attempt),
            stdin: container.stdin == Some(true),
            stdin_once: container.stdin_once == Some(true),
            tty: container.tty == Some(true),
            linux: Some(cri::LinuxContainerConfig {
                resources: Some(containers.resources(grant, container, size)),
                security_context: Some(security_context),
            }),
            envs: variables.into_cri(),
        })
    }
}

fn log_name(container: &str, attempt: u32) -> String {
    format!("{container}/{attempt}.log")
}

/// The labels that say which pod a sandbox or container belongs to.
pub fn pod_labels(pod: &Pod) -> [(String, String); 3] {
    [(labels::POD_NAME, &pod.name), (labels::POD_NAMESPACE, &pod.namespace), (labels::POD_UID, &pod.uid)]
        .map(|(key, value)| (key.into(), value.clone()))
}
