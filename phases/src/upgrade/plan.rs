//! `upgrade plan`: where the cluster can go from here. It only reads.

use std::path::Path;

use anyhow::{Context, Result};
use futures::future::try_join_all;
use nodectl_cluster::config::{ClusterConfiguration, Kind};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::releases::{self, Release};
use nodectl_cluster::upgrade::{ControlPlane, EtcdCourse, Inventory, Obstacle, Stage, Target};
use nodectl_cluster::version::{Channel, KubernetesVersion, VersionRequest, Wanted};
use nodectl_cluster::{paths, stored, yaml};
use nodectl_host::runtime::Runtime;
use serde_json::Value;

use super::settings::{Command, Settings};
use super::{bundled_target, survey};
use crate::bundle::Bundle;
use crate::clients::versions::VersionSources;
use crate::environment::Environment;
use crate::local;
use crate::preflight::is_ignored;
use crate::request::Request;
use crate::runner::Step;
use crate::setup::advice::quoted_path;
use crate::setup::stored::Stored;

pub struct Plan {
    pub inventory: Inventory,
    /// Alternatives, the nearest first.
    pub proposals: Vec<Proposal>,
    /// The `apiVersion` in which the cluster has each component's configuration, if it has one.
    pub config_versions: [(Kind, Option<String>); 2],
    /// The cluster's configuration, if the operator asked to see it.
    pub configuration: Option<ClusterConfiguration>,
    /// The control planes whose etcd has yet to reach the minor of the cluster's configuration.
    pub etcd_under_way: Vec<String>,
    /// The path of `--bundle`, quoted for a shell.
    pub bundle: Option<String>,
}

pub struct Proposal {
    /// The last is what was asked for.
    pub stages: Vec<Stage>,
    /// The first stage, or why the rules of skew forbid it.
    pub next: Result<Offer, Vec<Fault>>,
    /// Set where nothing shows that what was asked for exists.
    pub doubt: Option<Fault>,
}

pub struct Offer {
    pub target: Target,
    /// What `upgrade apply` needs beside the version.
    pub flags: Vec<String>,
    /// What is wrong with the cluster just now, and would fail its preflight checks.
    pub chores: Vec<Fault>,
    /// What it needs that this node's runtime lacks, or why that is not known.
    pub missing_images: Result<Vec<String>, String>,
    pub is_bundled: bool,
}

pub async fn run(request: Request, step: &Step) -> Result<Plan> {
    let Request { configuration, options } = request;
    let (environment, settings) = (Environment::new(&options), Settings::of(Command::Plan, configuration.upgrade));
    let bundle = Bundle::requested(&environment.files, &options)?;
    let kubeconfig = options.kubeconfig.as_deref().unwrap_or(Path::new(paths::ADMIN_KUBECONFIG));
    if environment.files.exists(paths::UPGRADE_UNDO) {
        let fault =
            Fault::new("an upgrade of this node is under way, or was interrupted while it replaced a component");
        step.warn(fault.help("if it was interrupted, run the same command again to finish it"));
    }
    let api = environment.api_at(kubeconfig, settings.timeouts.kubernetes_api_call).await?;
    let Stored { cluster, kubelet, .. } = Stored::read(&api, step).await?;
    let inventory = survey::inventory(&api, &environment, &cluster, step).await?;
    let proxy = api.entry(step, stored::KUBE_PROXY).await?.and_then(|text| yaml::from_str(&text).ok());

    let goals = match (&bundle, &settings.version) {
        (Some(bundle), version) => {
            vec![bundled_target(bundle, &cluster, version.as_ref(), settings.upgrades_etcd)?]
        }
        (None, version) => {
            let releases = match version {
                Some(version) => vec![without_look_up(version, step)?],
                None => candidates(&inventory, &cluster, &options.versions, &settings, step).await?,
            };
            releases.into_iter().map(|release| Target::new(&cluster, release, settings.upgrades_etcd)).collect()
        }
    };
    let planner = Planner { environment: &environment, settings: &settings, inventory: &inventory, cluster: &cluster };
    let mut proposals = Vec::new();
    for goal in goals.into_iter().filter(|goal| inventory.has_work_for(goal)) {
        // A version that was looked up, or that a bundle holds, exists.
        let is_named = settings.version.is_some() && bundle.is_none();
        let doubt = if is_named { planner.doubt(&goal).await } else { None };
        proposals.push(Proposal { doubt, ..planner.propose(goal, options.bundle.as_deref(), step).await? });
    }
    let stored = inventory.configured.version().and_then(|it| Release::new(it.clone(), Channel::Release).ok());
    let stored = stored.map(|release| Target::new(&cluster, release, settings.upgrades_etcd));
    let etcd_under_way = stored.iter().flat_map(|stored| inventory.etcd_under_way(stored)).map(String::from).collect();
    let api_version = |document: Option<Value>| Some(document?["apiVersion"].as_str()?.to_owned());
    Ok(Plan {
        config_versions: [(Kind::KubeProxy, api_version(proxy)), (Kind::Kubelet, api_version(Some(kubelet)))],
        configuration: settings.prints_configuration.then_some(cluster),
        bundle: options.bundle.as_deref().map(quoted_path),
        etcd_under_way,
        inventory,
        proposals,
    })
}

/// Whoever names a version expects no request to leave the cluster, even if it is a label.
fn without_look_up(request: &VersionRequest, step: &Step) -> Result<Release, Fault> {
    let version = match &request.wanted {
        Wanted::Exact(version) => version.clone(),
        Wanted::Label(_) if request.channel == Channel::Ci => {
            return Err(Fault::new(format!("`upgrade plan` does not look up {request}")).help("name an exact build"));
        }
        Wanted::Label(label) => {
            let built_in = releases::fallback(label)?;
            let fault =
                Fault::new(format!("a named version is not looked up, so {request} is the built-in {built_in}"));
            step.warn(fault.help("with no version, the plan has the newest releases"));
            built_in.clone()
        }
    };
    Release::new(version, request.channel)
}

/// The newest releases of the cluster's minor and of the next; but an unfinished upgrade comes before any other.
async fn candidates(
    inventory: &Inventory,
    cluster: &ClusterConfiguration,
    sources: &VersionSources,
    settings: &Settings,
    step: &Step,
) -> Result<Vec<Release>> {
    let configured = &cluster.kubernetes_version;
    if let Some(unfinished) = inventory.unfinished() {
        return Ok(vec![match &configured.wanted {
            Wanted::Exact(version) if inventory.configured.is(unfinished.version) => {
                Release::new(version.clone(), configured.channel)?
            }
            _ => Release::new(unfinished.version.clone(), Channel::Release)?,
        }]);
    }
    let (_, current) = inventory.span().context("no control plane tells its version")?;
    let next = releases::oldest().fallback.minor().max(current.minor() + 1);
    let minors =
        [current.minor(), next].into_iter().filter(|&minor| releases::of(&KubernetesVersion::new(minor, 0)).is_ok());
    let wants_previews = (settings.consent.experimental || settings.consent.release_candidates) && !sources.offline;
    let labels =
        minors.flat_map(|minor| [(minor, true), (minor, false)]).filter(|&(_, is_stable)| is_stable || wants_previews);
    let mut versions = try_join_all(labels.map(|(minor, is_stable)| sources.newest(minor, is_stable, step))).await?;
    versions.retain(|version| version > current && settings.consent.admits(version));
    versions.sort();
    versions.dedup();
    Ok(versions.into_iter().map(|version| Release::new(version, Channel::Release)).collect::<Result<_, _>>()?)
}

struct Planner<'a> {
    environment: &'a Environment,
    settings: &'a Settings,
    inventory: &'a Inventory,
    cluster: &'a ClusterConfiguration,
}

impl Planner<'_> {
    async fn propose(&self, goal: Target, bundle: Option<&Path>, step: &Step) -> Result<Proposal> {
        let stages = self.inventory.route(&goal.release.version);
        let (target, bundle) = match &stages[..] {
            [Stage { version: None, minor, .. }, ..] => {
                let fault = Fault::new(format!("this nodectl cannot upgrade to 1.{minor}"));
                let next = Err(vec![fault.help("take that step with its own kubeadm")]);
                return Ok(Proposal { next, stages, doubt: None });
            }
            [Stage { version: Some(first), .. }, _, ..] => {
                (Target::new(self.cluster, Release::new(first.clone(), Channel::Release)?, goal.upgrades_etcd), None)
            }
            _ => (goal, bundle),
        };
        let (mut refusals, mut flags) =
            (Vec::new(), Vec::from_iter(bundle.map(|path| format!("--bundle {}", quoted_path(path)))));
        let mut chores = Vec::new();
        for Obstacle { check, fault } in self.inventory.obstacles(&target, &self.settings.consent) {
            match check {
                Some(name) if is_ignored(&self.settings.ignored_checks, name) => {
                    step.warn(fault.about(name));
                    flags.push(format!("--ignore-preflight-errors={name}"));
                }
                Some(name) => chores.push(fault.about(name)),
                None => refusals.push(fault),
            }
        }
        if !refusals.is_empty() {
            return Ok(Proposal { stages, next: Err(refusals), doubt: None });
        }
        flags.dedup();
        flags.extend(target.preview_flag().map(String::from));
        flags.extend((!target.upgrades_etcd).then(|| "--etcd-upgrade=false".into()));
        let missing_images = self.missing_images(&target).await.map_err(|error| format!("{error:#}"));
        let offer = Offer { target, flags, chores, missing_images, is_bundled: bundle.is_some() };
        Ok(Proposal { stages, next: Ok(offer), doubt: None })
    }

    /// Goes by what can be seen with no request outside the cluster.
    async fn doubt(&self, goal: &Target) -> Option<Fault> {
        let (version, built_in) = (&goal.release.version, &goal.release.minor.fallback);
        let image = goal.images().kubernetes(Component::ApiServer.name());
        let mut running = self.inventory.control_planes.values().flat_map(ControlPlane::kubernetes);
        let is_here = async { self.runtime().ok()?.has_image(&image).await.ok() };
        if goal.release.is_known() || running.any(|found| found.is(version)) || is_here.await == Some(true) {
            return None;
        }
        let fault = Fault::new(format!("nothing shows that {version} exists")).evidence(vec![
            format!("this nodectl knows 1.{} up to {built_in}, and looks up no version that is named", version.minor()),
            format!("{image} was not found on this node"),
        ]);
        Some(fault.help(
            "`nodectl upgrade plan` with no version looks up the newest releases; if you are sure of this one, \
             `nodectl upgrade apply` takes it, and changes nothing unless its images can be pulled",
        ))
    }

    fn runtime(&self) -> Result<Runtime> {
        anyhow::ensure!(self.environment.is_this_machine(), "there is no runtime under --rootfs");
        let runtime = Runtime::connect(&local::socket(self.environment)?.to_string())?;
        Ok(runtime.with_timeout(std::time::Duration::from_secs(2)))
    }

    async fn missing_images(&self, target: &Target) -> Result<Vec<String>> {
        let (runtime, inventory, images) = (self.runtime()?, self.inventory, target.images());
        let etcd_follows =
            inventory.etcd_members().any(|(_, member)| inventory.etcd_course(member, target) == EtcdCourse::Follows);
        let held = target.etcd_image().filter(|_| !etcd_follows).map(|etcd| etcd.reference);
        let stopover = inventory.etcd_stopover(target).and_then(|stopover| stopover.etcd_image());
        // The sandbox image is the runtime's choice, which an upgrade does not change.
        let mut missing = Vec::new();
        for image in images
            .all(images.pause())
            .into_iter()
            .filter(|image| *image != images.pause() && Some(image) != held.as_ref())
            .chain(stopover.map(|etcd| etcd.reference))
        {
            if !runtime.has_image(&image).await? {
                missing.push(image);
            }
        }
        Ok(missing)
    }
}
