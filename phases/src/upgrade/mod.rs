//! `upgrade`: moves a control plane, and then each other node, to another version.

mod addon;
mod control_plane;
pub mod diff;
mod node_agent;
pub mod plan;
mod post_upgrade;
mod preflight;
mod settings;
mod survey;
mod table;
mod upload_config;

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;
use nodectl_cluster::config::{ClusterConfiguration, Configuration, Etcd, Kind};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::patches::Patches;
use nodectl_cluster::upgrade::{Inventory, Target};
use nodectl_cluster::version::VersionRequest;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use self::settings::{Command, Settings};
use crate::bundle::Bundle;
use crate::clients::api::Api;
use crate::clients::versions::VersionSources;
use crate::environment::Environment;
use crate::local::Local;
use crate::relocation;
use crate::request::{Options, Request};
use crate::runner::{Flag, Phase, Selection, Step, Workflow};
use crate::setup::stored::Stored;
use crate::setup::{Setup, read_patches};

/// How many nodes a message lists.
const NAMES_SHOWN: usize = 7;

/// The control planes on which etcd has yet to go on from its stopover.
pub async fn etcd_under_way(
    api: &Api,
    environment: &Environment,
    cluster: &ClusterConfiguration,
    step: &Step,
) -> Result<Vec<String>> {
    let offline = VersionSources { offline: true, ..VersionSources::default() };
    // A cluster that is too old for this nodectl has no upgrade under way.
    let Ok(release) = offline.resolve(&cluster.kubernetes_version, step).await else { return Ok(Vec::new()) };
    let inventory = survey::inventory(api, environment, cluster, step).await?;
    Ok(inventory.etcd_under_way(&Target::new(cluster, release, true)).into_iter().map(String::from).collect())
}

/// `upgrade apply`, which leads the cluster to a version.
pub struct Apply(Upgrade);

/// `upgrade node`, which follows where `upgrade apply` has led.
pub struct Node(Upgrade);

macro_rules! workflow {
    ($name:ident, $phases:expr, $section:ident, $argument:expr) => {
        impl Workflow for $name {
            const PHASES: &[Phase<Self>] = $phases;
            const KINDS: &[Kind] = &[Kind::Upgrade];
            const POSITIONAL: Option<Flag> = $argument;

            fn run_settings(configuration: &mut Configuration) -> (&[String], bool) {
                let own = &configuration.upgrade.$section;
                (own.skip_phases.as_deref().unwrap_or_default(), own.dry_run == Some(true))
            }

            async fn prepare(request: Request, selection: &Selection<Self>, step: &Step) -> Result<Self> {
                let mut upgrade = Upgrade::new(request, Command::$name, step)?;
                upgrade.converges_node = selection.has_all(&["control-plane", "kubelet-config"]);
                upgrade.admit(selection, step)?;
                // A second run would take the first one's way back for that of an interrupted run.
                upgrade.environment.lock().await?;
                Ok(Self(upgrade))
            }

            fn environment(&self) -> &Environment {
                &self.0.environment
            }

            fn result(&self) -> Value {
                self.0.result()
            }
        }

        impl AsRef<Upgrade> for $name {
            fn as_ref(&self) -> &Upgrade {
                &self.0
            }
        }
    };
}

workflow!(Apply, table::APPLY, apply, Some(Flag::Target));
workflow!(Node, table::NODE, node, None);

/// What the phases share.
struct Upgrade {
    environment: Rc<Environment>,
    options: Options,
    settings: Settings,
    local: Local,
    patches: Patches,
    bundle: Option<Rc<Bundle>>,
    /// Asked for only when it is needed: an interrupted run may have left the API server down.
    cluster: OnceCell<Found>,
    /// Whether the phases of this run bring the whole node to the stored settings.
    converges_node: bool,
    /// What is left for the operator to do.
    next_steps: RefCell<Vec<String>>,
}

/// The cluster before this run, and where it is to go.
struct Found {
    api: Api,
    stored: Stored,
    target: Target,
    setup: Setup,
    /// A worker may not look at other nodes.
    inventory: Option<Inventory>,
}

impl Upgrade {
    fn new(request: Request, command: Command, step: &Step) -> Result<Self> {
        let environment = Rc::new(Environment::new(&request.options));
        let settings = Settings::of(command, request.configuration.upgrade);
        let local = Local::examine(&environment)?;
        if command != Command::Node && !local.is_control_plane() {
            let help = "run this on a control plane; a worker follows with `nodectl upgrade node`";
            return Err(Fault::new(format!("{} is not a control plane", local.name)).help(help).into());
        }
        let patches = match environment.applied()?.inputs.filter(|_| settings.patches.directory.is_none()) {
            Some(earlier) => Patches::from_texts(&earlier.patches)?,
            None => read_patches(&environment.files, &settings.patches, step)?,
        };
        Ok(Self {
            patches,
            converges_node: false,
            bundle: Bundle::requested(&environment.files, &request.options)?,
            cluster: OnceCell::new(),
            next_steps: RefCell::default(),
            options: request.options,
            environment,
            settings,
            local,
        })
    }

    fn admit<W>(&self, selection: &Selection<W>, step: &Step) -> Result<()> {
        self.environment.permit("restart this host's services")?;
        relocation::refuse_unsettled(&self.environment)?;
        let needs_version = self.settings.command == Command::Apply && selection.is_whole();
        if needs_version && self.settings.version.is_none() && self.bundle.is_none() {
            let help = "write `nodectl upgrade apply VERSION`, or pass --bundle; `nodectl upgrade plan` lists versions";
            return Err(Fault::new("no version is named").help(help).into());
        }
        if self.bundle.is_some() && selection.skips("preflight") {
            step.warn(Bundle::not_loaded());
        }
        Ok(())
    }

    fn follows_stored_version(&self) -> bool {
        self.settings.command == Command::Node || self.settings.version.is_none() && self.bundle.is_none()
    }

    fn result(&self) -> Value {
        let shown = self.cluster.get().filter(|_| self.settings.prints_configuration);
        json!({
            "nodeName": self.local.name,
            "nodeAgent": self.local.agent(),
            "controlPlane": self.local.is_control_plane(),
            "kubernetesVersion": self.cluster.get().map(|found| &found.target.release.version),
            "configuration": shown.map(|found| Kind::Cluster.document(&found.target.cluster)),
            "nextSteps": *self.next_steps.borrow(),
        })
    }

    async fn cluster(&self, step: &Step) -> Result<&Found> {
        self.cluster.get_or_try_init(|| self.find(step)).await
    }

    async fn find(&self, step: &Step) -> Result<Found> {
        let Self { environment, settings, local, .. } = self;
        let kubeconfig = self.options.kubeconfig.as_deref().unwrap_or(local.kubeconfig());
        let api = environment.api_at(kubeconfig, settings.timeouts.kubernetes_api_call).await?;
        let stored = Stored::read(&api, step).await?;
        let inventory = match local.is_control_plane() {
            true => Some(survey::inventory(&api, environment, &stored.cluster, step).await?),
            false => None,
        };
        let target = self.aim(&stored.cluster, step).await?;
        let setup = local.setup(environment, target.cluster.clone(), &self.options).await?;
        let mut setup = setup.with(settings.timeouts, self.patches.clone()).with_bundle(self.bundle.clone());
        let proxies = &mut setup.plan.surroundings.proxy_environment;
        if let Some(earlier) = environment.applied()?.inputs.filter(|_| proxies.is_empty()) {
            *proxies = earlier.proxy_environment;
        }
        let registration = &mut setup.plan.registration;
        registration.kubelet_extra_args = local.flags_for(&target.release);
        registration.image_pull_policy = settings.pull_policy;
        registration.image_pull_serial = settings.pulls_serially;
        Ok(Found { api, stored, target, setup, inventory })
    }

    async fn aim(&self, stored: &ClusterConfiguration, step: &Step) -> Result<Target> {
        let Settings { command, version, upgrades_etcd, .. } = &self.settings;
        if let Some(bundle) = self.bundle.as_ref().filter(|_| *command != Command::Node) {
            return Ok(bundled_target(bundle, stored, version.as_ref(), *upgrades_etcd)?);
        }
        let release =
            self.options.versions.resolve(version.as_ref().unwrap_or(&stored.kubernetes_version), step).await?;
        let bundled = self.bundle.as_ref().map(|bundle| &bundle.contents().kubernetes_version);
        if let Some(bundled) = bundled.filter(|&bundled| *bundled != release.version) {
            let message = format!("the bundle is for Kubernetes {bundled}, and the cluster is at {}", release.version);
            let help =
                "a node follows the cluster: run `nodectl upgrade apply` with this bundle on a control plane first";
            return Err(Fault::new(message).help(help).into());
        }
        let target = Target::new(stored, release, *upgrades_etcd);
        Ok(self.bundle.iter().fold(target, |target, bundle| target.confined_to(bundle.contents())))
    }
}

/// A bundle's etcd and CoreDNS take the place of the tags that the cluster names, which an earlier bundle may have set.
fn bundled_target(
    bundle: &Bundle,
    stored: &ClusterConfiguration,
    version: Option<&VersionRequest>,
    upgrades_etcd: bool,
) -> Result<Target, Faults> {
    let mut cluster =
        ClusterConfiguration { kubernetes_version: version.cloned().unwrap_or_default(), ..stored.clone() };
    cluster.dns.image_tag = None;
    if let Etcd::Local(etcd) = &mut cluster.etcd {
        etcd.image_tag = None;
    }
    bundle.contents().settle(&mut cluster)?;
    Ok(Target::new(&cluster, bundle.contents().release()?, upgrades_etcd).confined_to(bundle.contents()))
}
