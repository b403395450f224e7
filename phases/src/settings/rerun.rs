//! A second `init` or `join` applies what its file and flags have changed since the first. All else stays as it is.

use std::path::Path;

use anyhow::Result;
use nodectl_cluster::config::{ApiEndpoint, Arguments};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::Endpoint;
use nodectl_cluster::patches::Patches;
use nodectl_cluster::settings::{Applied, NodeSettings, Settings, short_hash};
use nodectl_cluster::{paths, stored};
use nodectl_host::health::Prober;

use super::edits::{self, Edit};
use super::proposal::{Proposal, as_last_time};
use super::refuse_conflicts;
use crate::clients::api::Api;
use crate::converge::swap;
use crate::environment::Environment;
use crate::local;
use crate::preflight::Checks;
use crate::runner::Step;
use crate::setup::Setup;
use crate::setup::control_plane::refuse_unfinished_upgrade;

/// An API server that listens, and does not answer within this, is taken to be down.
const API_TIMEOUT: Duration = Duration::seconds(10);
/// nodectl works these out anew each time, unless they are given.
const DERIVED_FLAGS: [&str; 4] =
    ["hostname-override", "register-with-taints", "container-runtime-endpoint", "pod-infra-container-image"];

/// What this run was told, beside what the runs before it were.
pub struct Given {
    pub settings: Settings,
    /// The file's documents without the flags.
    pub file: Settings,
    /// What an empty file would give.
    pub defaults: Settings,
    pub earlier: Applied,
    pub forces_conflicts: bool,
}

impl Given {
    /// Adds what is told of this node. What is not told again is as it was told before.
    pub fn with_node(mut self, mut node: NodeSettings, patches: &Patches) -> Self {
        let last = self.last_node().unwrap_or_default();
        node.advertise_address = node.advertise_address.filter(|it| !it.is_unspecified()).or(last.advertise_address);
        node.node_agent = node.node_agent.or(last.node_agent);
        node.patches = Some(short_hash(&serde_json::json!(Vec::from_iter(patches.texts().values())).to_string()));
        self.settings = self.settings.with_node(&node);
        let defaults = NodeSettings { bind_port: Some(ApiEndpoint::DEFAULT_PORT), ..NodeSettings::default() };
        self.defaults = self.defaults.with_node(&defaults);
        self
    }

    fn last_node(&self) -> Option<NodeSettings> {
        self.earlier.given.as_ref()?.node()
    }

    /// Whether the last run was told the same of this node.
    pub fn repeats<T: PartialEq>(&self, field: impl Fn(NodeSettings) -> T) -> bool {
        self.last_node().zip(self.settings.node()).is_some_and(|(last, given)| field(last) == field(given))
    }

    pub fn merged_into(&self, stored: &Settings, step: &Step) -> Result<Settings, Faults> {
        let (merged, conflicts) =
            stored.merge(&self.settings, self.earlier.given.as_ref(), &self.earlier.file, &self.defaults);
        refuse_conflicts(conflicts, self.forces_conflicts, step).map(|()| merged)
    }

    /// The node's own settings, merged into those that its files have.
    pub fn merged_node(&self, environment: &Environment, step: &Step) -> Result<NodeSettings> {
        let (files, given) = (&environment.files, self.settings.node().unwrap_or_default());
        let mut found = self.last_node().unwrap_or(given.clone());
        let written = local::manifest(files, Component::ApiServer).ok().flatten().and_then(|it| it.api_endpoint());
        let reached = self.earlier.reached.as_ref().and_then(Settings::node).unwrap_or_default();
        found.advertise_address = written.map(|own| own.ip()).or(reached.advertise_address).or(found.advertise_address);
        found.bind_port = written.map(|own| own.port()).or(reached.bind_port).or(found.bind_port);
        found.node_agent = environment.record()?.map(|record| record.node_agent);
        if let Some(Arguments(mut flags)) = local::flags(files).ok().filter(|_| files.exists(paths::KUBELET_FLAGS)) {
            flags.retain(|it| !DERIVED_FLAGS.contains(&&*it.name) || given.kubelet_extra_args.get(&it.name).is_some());
            found.kubelet_extra_args = Arguments(flags);
        }
        // What was never told is as the node has it, and so is nobody's edit.
        let mut last = self.last_node();
        if let Some(last) = &mut last {
            last.advertise_address =
                last.advertise_address.or(found.advertise_address.filter(|_| given.advertise_address.is_some()));
            last.node_agent = last.node_agent.or(found.node_agent.filter(|_| given.node_agent.is_some()));
        }
        let (stored, last) = (Settings::default().with_node(&found), last.map(|it| Settings::default().with_node(&it)));
        let (merged, conflicts) = stored.merge(&self.settings, last.as_ref(), &Settings::default(), &self.defaults);
        let merged = merged.node().unwrap_or(given);
        if let Some((old, new)) =
            written.map(|own| own.ip()).zip(merged.advertise_address).filter(|(old, new)| old != new)
        {
            let fault =
                Fault::new(format!("this control plane's advertise address is {old}, and is given here as {new}"));
            return Err(fault
                .help(format!("give the one that it has, or run `nodectl move --address {new}` first"))
                .into());
        }
        refuse_conflicts(conflicts, self.forces_conflicts, step)?;
        Ok(merged)
    }

    /// Patches that are given as before do not take the place of later ones, nor does a shell without proxies drop them.
    pub fn with_later_inputs(&self, setup: Setup) -> Result<Setup> {
        let (own, timeouts) = (setup.inputs(), setup.timeouts);
        let mut setup = as_last_time(setup)?;
        let is_news =
            if self.last_node().is_some() { !self.repeats(|node| node.patches) } else { !own.patches.is_empty() };
        if is_news {
            setup.patches = Patches::from_texts(&own.patches)?;
        }
        if !own.proxy_environment.is_empty() {
            setup.plan.surroundings.proxy_environment = own.proxy_environment;
        }
        setup.timeouts = timeouts;
        Ok(setup)
    }

    /// Makes it what the next run is compared with.
    pub fn record(&self, environment: &Environment) -> Result<()> {
        environment.note_applied(|applied| {
            applied.given = Some(self.settings.clone());
            let Some(last) = &self.earlier.given else {
                applied.file = self.file.clone().or(&applied.file);
                return;
            };
            // The lines that this run has not applied say nothing of what `config apply` has had since.
            let made = last.changes_to(&self.settings);
            for (document, mut changes) in applied.file.changes_to(&self.file) {
                changes.retain(|change| made.get(&document).into_iter().flatten().any(|it| it.path == change.path));
                changes.iter().for_each(|change| change.make(applied.file.0.entry(document).or_default()));
            }
        })
    }
}

/// Settles the component at which an earlier run stopped, as the API server may be down until then.
pub async fn resume(setup: &Setup, step: &Step) -> Result<()> {
    refuse_unfinished_upgrade(&setup.environment.files)?;
    swap::resume(setup, step).await
}

/// This control plane's own API server, if it answers and the cluster has its settings.
pub async fn live_api(environment: &Environment, retry_for: Duration) -> Option<Api> {
    let own = local::manifest(&environment.files, Component::ApiServer).ok()??.api_endpoint()?;
    let server = Endpoint::from(own).url();
    Prober::new().ok()?.status(&server).await?;
    let api = environment.api_through(Path::new(paths::ADMIN_KUBECONFIG), &server, API_TIMEOUT).await.ok()?;
    for entry in [stored::CLUSTER, stored::KUBELET] {
        api.entry(&Step::new(drop), entry).await.ok()??;
    }
    Some(api.retrying_for(retry_for))
}

/// Whether a component works as its manifest has it. What is broken has no edit worth keeping, and no way back.
pub async fn is_healthy(environment: &Environment, component: Component) -> bool {
    let Ok(Some(manifest)) = local::manifest(&environment.files, component) else { return false };
    match manifest.health_url().zip(Prober::new().ok()) {
        Some((url, prober)) => prober.problem(&url).await.is_none(),
        None => true,
    }
}

/// Whether the node can be changed as it runs. If not, the ordinary phases write its files and mend it.
pub async fn can_converge(setup: &Setup) -> Result<bool> {
    let environment = &setup.environment;
    for component in setup.components().filter(|_| setup.is_control_plane()) {
        if !is_healthy(environment, component).await {
            return Ok(false);
        }
    }
    let written = local::manifest(&environment.files, Component::ApiServer).ok().flatten();
    let keeps_port =
        written.and_then(|it| it.api_endpoint()).is_none_or(|own| own.port() == setup.plan.endpoint.port());
    let keeps_agent = environment.record()?.is_some_and(|record| record.node_agent == setup.choices.agent);
    Ok(keeps_port && keeps_agent && environment.files.exists(paths::KUBELET_CONFIG))
}

/// Which of the node's files a run writes: a component's manifest, or with `None` the agent's configuration.
pub type Written = Vec<Option<Component>>;

/// Nobody is asked in a rerun, so it stops where it would undo an edit.
pub async fn refuse_undoing(proposal: &Proposal, given: &Given, written: &Written, step: &Step) -> Result<()> {
    let edits = proposal.undone_edits(step).await?;
    refuse(&proposal.setup, edits, proposal.conflicts(), given, written, step).await
}

/// The same while the cluster does not answer.
pub async fn refuse_undoing_alone(
    setup: &Setup,
    wanted: &Settings,
    given: &Given,
    written: &Written,
    step: &Step,
) -> Result<()> {
    let reached = given.earlier.reached.clone().or(given.earlier.given.clone()).unwrap_or_default().or(wanted);
    refuse(setup, edits::undone_by(setup, &reached, wanted, step).await?, Vec::new(), given, written, step).await
}

async fn refuse(
    setup: &Setup,
    edits: Vec<Edit>,
    mut conflicts: Vec<Fault>,
    given: &Given,
    written: &Written,
    step: &Step,
) -> Result<()> {
    // With no record, what looks like the edit that broke a component may be a setting of the cluster's.
    let has_record = given.earlier.given.is_some() || given.earlier.reached.is_some();
    for Edit { component, fault, .. } in edits.into_iter().filter(|edit| written.contains(&edit.component)) {
        match component {
            Some(component) if has_record && !is_healthy(&setup.environment, component).await => step.warn(fault),
            _ => conflicts.push(fault.help("to keep it, put it in the stored settings or in a patch")),
        }
    }
    Ok(refuse_conflicts(conflicts, given.forces_conflicts, step)?)
}

pub async fn converge(proposal: &Proposal, step: &Step) -> Result<()> {
    let mut checks = Checks::new(step, &proposal.setup.plan.registration.ignore_preflight_errors);
    proposal.check(&mut checks).await?;
    checks.conclude()?;
    if !proposal.is_empty() {
        step.notice(proposal.describe()?);
    }
    proposal.carry_out(step).await
}
