//! What `init`, `join` and `upgrade` do alike to set up a node.

pub mod advice;
pub mod agent;
pub mod certificates;
pub mod control_plane;
pub mod first_control_plane;
pub mod node;
pub mod node_address;
pub mod stored;
pub mod surroundings;
pub mod virtual_address;
pub mod watch;

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use nodectl_cluster::config::{self, ClusterConfiguration, Timeouts};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::manifests::etcd::Peer;
use nodectl_cluster::manifests::{Component, Health, ManifestInputs, anonymous};
use nodectl_cluster::patches::Patches;
use nodectl_cluster::pki::Ca;
use nodectl_cluster::plan::Plan;
use nodectl_cluster::record::{NodeAgent, NodeRecord, PodNetwork, Role};
use nodectl_cluster::releases::Release;
use nodectl_cluster::settings::Inputs;
use nodectl_cluster::token::BootstrapToken;
use nodectl_cluster::{paths, yaml};
use nodectl_host::durable::PRIVATE;
use nodectl_host::files::{Files, names_in};
use nodectl_host::pki::{KeySupply, Pki};
use tokio::sync::OnceCell;

use crate::bundle::Bundle;
use crate::clients::versions::VersionSources;
use crate::converge::agent::AgentFile;
use crate::environment::Environment;
use crate::preflight::Checks;
use crate::preflight::runtime::RuntimeInfo;
use crate::request::Options;
use crate::runner::Step;

pub struct Setup {
    pub environment: Rc<Environment>,
    pub plan: Plan,
    pub timeouts: Timeouts,
    pub keys: KeySupply,
    pub choices: Choices,
    pub patches: Patches,
    pub bundle: Option<Rc<Bundle>>,
    kubeconfig_dir: PathBuf,
    versions: VersionSources,
    release: OnceCell<Release>,
}

/// What the node is to be, and remembers.
#[derive(Clone)]
pub struct Choices {
    pub role: Role,
    pub agent: NodeAgent,
    pub pod_network: PodNetwork,
    pub token: Option<BootstrapToken>,
    pub renews_by_hand: bool,
}

impl Setup {
    pub fn new(environment: Rc<Environment>, mut plan: Plan, options: &Options, choices: Choices) -> Self {
        // One that cannot be read is for the API server to complain of.
        let authentication = anonymous::authentication_file(&plan.cluster)
            .and_then(|path| yaml::from_bytes(&environment.files.read(path).ok()??).ok());
        plan.surroundings.bars_anonymous_probes = authentication.as_ref().is_some_and(anonymous::bars_probes);
        Self {
            environment,
            keys: KeySupply::new(plan.cluster.key_algorithm()),
            plan,
            timeouts: Timeouts::default(),
            choices,
            patches: Patches::default(),
            bundle: None,
            kubeconfig_dir: options.kubeconfig_dir.clone().unwrap_or_else(|| paths::KUBERNETES_DIR.into()),
            versions: options.versions.clone(),
            release: OnceCell::new(),
        }
    }

    pub fn with(self, timeouts: Timeouts, patches: Patches) -> Self {
        Self { timeouts, patches, ..self }
    }

    /// The same node, in a cluster that is configured otherwise.
    pub fn in_cluster(&self, cluster: ClusterConfiguration) -> Self {
        let kubeconfig_dir = Some(self.kubeconfig_dir.clone());
        let options = Options { kubeconfig_dir, versions: self.versions.clone(), ..Options::default() };
        Self::new(self.environment.clone(), Plan { cluster, ..self.plan.clone() }, &options, self.choices.clone())
            .with(self.timeouts, self.patches.clone())
            .with_bundle(self.bundle.clone())
    }

    /// What this node's files are made from, beside the cluster's settings.
    pub fn inputs(&self) -> Inputs {
        Inputs {
            patches: self.patches.texts().clone(),
            proxy_environment: self.plan.surroundings.proxy_environment.clone(),
            control_plane_component_health_check: self.timeouts.control_plane_component_health_check,
        }
    }

    pub fn with_inputs(mut self, inputs: &Inputs) -> Result<Self, Fault> {
        self.patches = Patches::from_texts(&inputs.patches)?;
        self.plan.surroundings.proxy_environment = inputs.proxy_environment.clone();
        self.timeouts.control_plane_component_health_check = inputs.control_plane_component_health_check;
        Ok(self)
    }

    pub fn is_control_plane(&self) -> bool {
        self.choices.role != Role::Worker
    }

    pub fn with_bundle(self, bundle: Option<Rc<Bundle>>) -> Self {
        Self { bundle, ..self }
    }

    /// Sees that the runtime has `images`: from the bundle if there is one, or else from their registries.
    pub async fn provide_images(
        &self,
        checks: &mut Checks<'_>,
        runtime_info: &RuntimeInfo,
        images: &[String],
    ) -> Result<()> {
        match &self.bundle {
            Some(bundle) => bundle.provide(checks, runtime_info, &self.plan.runtime_socket(), images).await,
            None => runtime_info.provide(checks, images, &self.plan.registration).await,
        }
    }

    /// Looked up when it is first needed, so that a phase without a need for it works with no network.
    pub async fn release(&self, step: &Step) -> Result<&Release, Fault> {
        self.release.get_or_try_init(|| self.versions.resolve(&self.plan.cluster.kubernetes_version, step)).await
    }

    pub fn settled_release(&self) -> Option<&Release> {
        self.release.get()
    }

    pub fn pki(&self) -> Pki<'_> {
        Pki { files: &self.environment.files, plan: &self.plan, keys: &self.keys, kubeconfig_dir: &self.kubeconfig_dir }
    }

    /// The static pods of this cluster's control planes.
    pub fn components(&self) -> impl Iterator<Item = Component> {
        Component::ALL
            .into_iter()
            .filter(|&component| component != Component::Etcd || self.plan.cluster.etcd.local().is_some())
    }

    pub async fn manifest_inputs<'a>(
        &'a self,
        etcd_peers: &'a [Peer],
        step: &Step,
    ) -> Result<ManifestInputs<'a>, Fault> {
        Ok(ManifestInputs {
            plan: &self.plan,
            release: self.release(step).await?,
            timeouts: &self.timeouts,
            patches: &self.patches,
            signs_certificates: !self.pki().is_external(Ca::Cluster),
            etcd_peers,
        })
    }

    pub async fn health(&self, component: Component, step: &Step) -> Result<Health, Fault> {
        self.manifest_inputs(&[], step).await?.health(component)
    }

    /// Makes the files and ports that follow this node's own for the next run. Preflight alone commits to nothing.
    pub async fn claim(&self, step: &Step) -> Result<()> {
        if step.is_alone() { Ok(()) } else { self.remember(step).await }
    }

    /// Writes down what was settled.
    pub async fn remember(&self, step: &Step) -> Result<()> {
        self.record(step).await?.write(&self.environment.files).map(drop)
    }

    pub async fn record(&self, step: &Step) -> Result<AgentFile> {
        let Choices { role, agent: node_agent, pod_network, token, renews_by_hand } = self.choices.clone();
        let kubernetes_version = self.release(step).await?.version.clone();
        let record = NodeRecord {
            name: self.plan.name.clone(),
            role,
            node_agent,
            kubernetes_version,
            pod_network,
            token,
            renews_by_hand,
        };
        Ok(AgentFile::new(paths::NODE_RECORD, record.to_json(), PRIVATE))
    }
}

/// The patches in the configured directory, in the order of their files' names.
pub fn read_patches(files: &Files, configured: &config::Patches, step: &Step) -> Result<Patches> {
    let mut patches = Patches::default();
    let Some(directory) = configured.directory.as_ref().map(|directory| files.resolve_input(directory)) else {
        return Ok(patches);
    };
    anyhow::ensure!(directory.is_dir(), "there is no directory of patches at {}", directory.display());
    let mut faults = Faults::default();
    for name in names_in(&directory)?.into_iter().filter(|name| !directory.join(name).is_dir()) {
        let path = directory.join(&name);
        match Patches::target_of(&name) {
            Ok(target) => {
                faults.extend(patches.add(target, &path.to_string_lossy(), &Files::default().require(&path)?).err())
            }
            Err(passed_over) => step.warn(passed_over),
        }
    }
    faults.into_result()?;
    Ok(patches)
}
