//! All that follows from a wish for other settings: on this node, and in the cluster.

use std::path::Path;

use anyhow::Result;
use nodectl_cluster::config::ClusterConfiguration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::settings::{Document, EndpointMove, Settings, encryption};
use nodectl_host::control_plane::ControlPlane;
use nodectl_host::endpoint::Redirect;
use nodectl_host::runtime::Runtime;

use super::edits::{self, Edit};
use super::publication::Publication;
use super::{endpoint, nodes};
use crate::clients::api::Api;
use crate::converge::certificates::Reissue;
use crate::converge::{Replacement, Work, agent, etcd, stored_data};
use crate::local;
use crate::preflight::{Checks, manifests};
use crate::runner::Step;
use crate::setup::Setup;
use crate::setup::agent::Instructions;

const SUMMARY_LINES: usize = 12;

pub struct Proposal {
    /// The node as it is to be, and as it was last brought to be.
    pub setup: Setup,
    pub baseline: Setup,
    pub api: Api,
    pub wanted: Settings,
    /// On a node with no record, those that are stored.
    pub reached: Settings,
    pub work: Work,
    /// None on a worker.
    pub publication: Option<Publication>,
    instructions: Instructions,
}

/// With the patches and the proxies that the node was last set up with, whatever the shell has now.
pub fn as_last_time(mut setup: Setup) -> Result<Setup> {
    if let Some(inputs) = setup.environment.applied()?.inputs {
        return Ok(setup.with_inputs(&inputs)?);
    }
    // Those that came from the shell are in every manifest but etcd's.
    let proxies = |component| {
        let written = local::manifest(&setup.environment.files, component).ok().flatten();
        written.iter().flat_map(Manifest::proxy_environment).cloned().collect::<Vec<_>>()
    };
    let (mut shared, of_scheduler) = (proxies(Component::ApiServer), proxies(Component::Scheduler));
    shared.retain(|variable| of_scheduler.contains(variable));
    setup.plan.surroundings.proxy_environment = shared;
    Ok(setup)
}

impl Proposal {
    pub async fn new(node: &Setup, api: Api, stored: Settings, wanted: Settings, step: &Step) -> Result<Self> {
        let (setup, applied) = (node.in_cluster(wanted.cluster()?), node.environment.applied()?);
        let reached = applied.reached.unwrap_or_default().or(&stored);
        let baseline = baseline(&setup, &reached)?;

        let files = &setup.environment.files;
        let instructions = Instructions::new(&setup, wanted.get(Document::Kubelet), step).await?;
        let changes = instructions.files.iter().map(|file| file.changes(files)).collect::<Result<Vec<_>>>()?;
        let mut work = Work::default();
        if agent::is_unproven(files) || changes.iter().any(|changes| !changes.is_empty()) {
            work.agent = instructions.files.to_vec();
        }
        if let Some(announced) = EndpointMove::announced_in(&stored.own_keys()) {
            work.kubeconfigs = Redirect::following(files, &announced)?;
        }
        let mut publication = None;
        if setup.is_control_plane() {
            work.certificates = Reissue::to_plan(&setup, &baseline.plan.cluster)?;
            work.replacements = replacements(&setup, step).await?;
            publication = Some(Publication::new(&setup, &baseline, &api, [&reached, &stored, &wanted], step).await?);
        }
        Ok(Self { setup, baseline, api, wanted, reached, work, publication, instructions })
    }

    pub fn is_empty(&self) -> bool {
        self.work.is_empty() && self.publication.as_ref().is_none_or(Publication::is_empty)
    }

    /// Whether the stored settings are not those that the node was last brought to.
    pub fn is_news(&self, is_control_plane: bool) -> bool {
        self.reached.fingerprint(is_control_plane) != self.wanted.fingerprint(is_control_plane)
    }

    /// Whether something that is stored has yet to take effect, as against edits to the node's own files.
    pub fn is_behind(&self) -> Result<bool> {
        let Self { setup, work, .. } = self;
        let gains = |Replacement { old, new, .. }: &Replacement| {
            old.as_ref().is_none_or(|old| new.lost_in(old).iter().any(|name| !old.lost_in(new).contains(name)))
        };
        let changes =
            work.agent.iter().map(|file| file.changes(&setup.environment.files)).collect::<Result<Vec<_>>>()?;
        Ok(self.is_news(setup.is_control_plane())
            || self.publication.as_ref().is_some_and(|publication| publication.new_endpoint().is_some())
            || !work.certificates.is_empty()
            || !work.kubeconfigs.is_empty()
            || work.replacements.iter().any(gains)
            || changes.iter().flatten().any(|change| change.old.is_none()))
    }

    /// The lines of [`Self::describe`] that say what changes, and no more than a glance takes in.
    pub fn summary(&self) -> Result<Vec<String>> {
        let is_telling = |line: &&str| line.trim_start().starts_with(['/', '+', '-', '~']) || line.starts_with("These");
        Ok(self.describe()?.lines().filter(is_telling).map(|line| line.trim().into()).take(SUMMARY_LINES).collect())
    }

    pub fn describe(&self) -> Result<String> {
        let (name, own) = (&self.setup.plan.name, self.work.describe(&self.setup)?);
        let mut lines = self.publication.as_ref().map(Publication::describe).unwrap_or_default();
        lines.extend((!own.is_empty()).then(|| format!("On {name}:")));
        lines.extend(own.iter().map(|line| format!("  {line}")));
        let restarts =
            [self.work.restarts(), self.publication.iter().flat_map(Publication::restarts).collect()].concat();
        lines.push(match (self.is_empty(), restarts.is_empty()) {
            (true, _) => format!("There is nothing to change on {name}."),
            (false, true) => "Nothing restarts.".into(),
            (false, false) => format!("These restart: {}.", restarts.join(", ")),
        });
        Ok(lines.join("\n"))
    }

    pub fn conflicts(&self) -> Vec<Fault> {
        self.publication.iter().flat_map(Publication::conflicts).collect()
    }

    pub async fn undone_edits(&self, step: &Step) -> Result<Vec<Edit>> {
        edits::undone_by(&self.setup, &self.reached, &self.wanted, step).await
    }

    /// Also where the manifest stays, as the file that it names may have been edited.
    pub async fn unreadable(&self, step: &Step) -> Result<Vec<Fault>> {
        let files = &self.setup.environment.files;
        if let Some(replacement) = self.work.replacements.iter().find(|it| it.component == Component::ApiServer) {
            return stored_data::unreadable(files, &replacement.new, step).await;
        }
        let Some(running) = local::manifest(files, Component::ApiServer)? else { return Ok(Vec::new()) };
        let file = running.flag(encryption::FLAG).and_then(|file| running.on_host(Path::new(file)));
        let runtime = Runtime::connect(&self.setup.plan.runtime_socket().to_string())?;
        let plane = ControlPlane { runtime, node: self.setup.plan.name.clone() };
        let Some(file) = file else { return Ok(Vec::new()) };
        if plane.older_than(Component::ApiServer, &file).await?.is_empty() {
            return Ok(Vec::new());
        }
        if running.flag("encryption-provider-config-automatic-reload") != Some("true") {
            let fault = Fault::new(format!("{} has changed since kube-apiserver read it", file.display()));
            step.warn(fault.help("save it under a new name and change the flag, so that there is a way back"));
        }
        stored_data::unreadable(files, &running, step).await
    }

    pub async fn check(&self, checks: &mut Checks<'_>) -> Result<()> {
        let Self { setup, api, work, .. } = self;
        if !work.agent.is_empty() {
            self.instructions.warn(checks.step());
        }
        work.certificates
            .iter()
            .filter_map(|it| it.obstacle(setup))
            .for_each(|fault| checks.refuse("ExternalCA", fault));
        if !work.replacements.is_empty() {
            manifests::check(checks, &setup.environment.files, setup.choices.agent)?;
            etcd::check(checks, setup, api, &work.replacements).await?;
        }
        if let Some(Redirect { new, .. }) = work.kubeconfigs.first() {
            endpoint::prove(setup, new).await.unwrap_or_else(|fault| checks.refuse(endpoint::CHECK, fault));
        }
        let address = self.publication.as_ref().and_then(|it| it.virtual_address.as_ref());
        if let Some(change) = address {
            change.check(checks, setup).await?;
        }
        let endpoint = self.publication.as_ref().and_then(Publication::new_endpoint);
        // A new virtual address leads nowhere until it is stored. It is proved before it is announced.
        if let Some(server) = endpoint.filter(|_| address.is_none_or(|change| change.new.is_none())) {
            endpoint::check(checks, setup, server).await?;
        }
        Ok(())
    }

    /// The node goes first, so that settings on which it fails are never stored for the others.
    pub async fn carry_out(&self, step: &Step) -> Result<()> {
        let Self { setup, api, .. } = self;
        // What is about to change is told from this, also by the run after a kill.
        setup.environment.note_applied(|applied| {
            applied.reached = applied.reached.take().or(applied.given.is_none().then(|| self.reached.clone()));
        })?;
        self.work.carry_out(setup, api, step).await?;
        if let Some(publication) = &self.publication {
            publication.carry_out(setup, api, step).await?;
        }
        endpoint::follow(setup, api, step).await
    }

    pub async fn name_nodes_behind(&self, step: &Step) -> Result<()> {
        let Some(publication) = &self.publication else { return Ok(()) };
        let are_news = [false, true].map(|is_control_plane| self.is_news(is_control_plane));
        let name =
            nodes::name_those_behind(&self.api, &self.wanted, are_news, publication.new_endpoint().is_some(), step);
        self.setup.environment.act(step, "name the nodes that are behind", name).await.map(drop)
    }
}

/// The node as `reached` had it, with the patches of that time.
pub fn baseline(setup: &Setup, reached: &Settings) -> Result<Setup> {
    // Another program may have upgraded the node since.
    let kubernetes_version = setup.plan.cluster.kubernetes_version.clone();
    let baseline = setup.in_cluster(ClusterConfiguration { kubernetes_version, ..reached.cluster()? });
    Ok(baseline.with_inputs(&setup.environment.applied()?.inputs.unwrap_or_else(|| setup.inputs()))?)
}

pub(super) async fn replacements(setup: &Setup, step: &Step) -> Result<Vec<Replacement>> {
    let mut replacements = Vec::new();
    for component in setup.components() {
        // One that cannot be read is as good as none.
        let old = local::manifest(&setup.environment.files, component).ok().flatten();
        // A control plane without a member of its own must not found a new etcd cluster.
        if component != Component::Etcd || old.is_some() {
            let text = render(setup, component, old.as_ref(), step).await?;
            replacements.extend(Replacement::of(component, old, text)?);
        }
    }
    Ok(replacements)
}

/// The successor of `old`, in kubeadm's form where kubeadm wrote that.
pub(super) async fn render(setup: &Setup, component: Component, old: Option<&Manifest>, step: &Step) -> Result<String> {
    let peers = old.map(Manifest::etcd_peers).unwrap_or_default();
    let text = setup.manifest_inputs(&peers, step).await?.render(component)?;
    let new = Manifest::parse(text.as_bytes())?;
    let is_kubeadms = old.is_some_and(Manifest::has_kubeadms_pace) && setup.environment.applied()?.given.is_none();
    Ok(if is_kubeadms && !new.has_kubeadms_pace() { new.untuned(&setup.plan.cluster).to_yaml()? } else { text })
}
