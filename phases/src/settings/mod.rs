//! `config diff` and `config apply`: changes a running cluster's stored settings, and brings this node to them.

mod addons;
pub(crate) mod edits;
pub(crate) mod endpoint;
pub(crate) mod fixed;
pub(crate) mod kube_proxy;
pub(crate) mod nodes;
mod own_keys;
pub(crate) mod proposal;
pub(crate) mod publication;
pub(crate) mod rerun;
pub(crate) mod store;
mod virtual_address;

use std::rc::Rc;

use anyhow::Result;
use nodectl_cluster::config::{ClusterConfiguration, Configuration, Kind};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::settings::{Change, Document, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use self::nodes::note_reached;
use self::proposal::Proposal;
pub use self::store::own_key_texts;
use crate::converge::{etcd, stored_data, swap};
use crate::environment::Environment;
use crate::local::Local;
use crate::preflight::{Checks, confirm, runtime};
use crate::relocation;
use crate::request::Request;
use crate::runner::{Flag, Step};
use crate::setup::control_plane::refuse_unfinished_upgrade;
use crate::setup::{Setup, read_patches};

pub(crate) const NO_AGENT: &str = "kubeadm set it up, so it has no agent; `nodectl agent switch embedded` gives it one";

/// Shows what `apply` would do, and fails where that would.
pub async fn diff(request: Request, step: &Step) -> Result<()> {
    Run::prepare(&request, false, step).await?.review(step).await
}

/// What [`diff`] would show, as a value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// None where there is nothing to change.
    pub lines: Vec<String>,
    /// Whether what would be stored leaves those other nodes behind.
    pub concerns_control_planes: bool,
    pub concerns_workers: bool,
}

pub async fn preview(request: Request, step: &Step) -> Result<Preview> {
    let run = Run::prepare(&request, false, step).await?;
    run.review(step).await?;
    let proposal = &run.proposal;
    let moves = proposal.publication.as_ref().is_some_and(|it| it.new_endpoint().is_some());
    let concerns = |is_control_plane| {
        moves || run.stored.fingerprint(is_control_plane) != proposal.wanted.fingerprint(is_control_plane)
    };
    Ok(Preview {
        lines: if proposal.is_empty() { Vec::new() } else { proposal.describe()?.lines().map(String::from).collect() },
        concerns_control_planes: concerns(true),
        concerns_workers: concerns(false),
    })
}

pub async fn apply(request: Request, step: &Step) -> Result<()> {
    let run = Run::prepare(&request, true, step).await?;
    let proposal @ Proposal { setup, work, .. } = &run.proposal;
    run.review(step).await?;
    if !proposal.is_empty() && !request.options.is_confirmed {
        confirm(&setup.environment, step, "Apply this?", "change", Flag::Yes).await?;
    }
    let images: Vec<_> = work.replacements.iter().flat_map(|it| it.new.images().cloned()).collect();
    let mut checks = run.checks(step);
    if !images.is_empty()
        && let Some(runtime_info) =
            runtime::check(&mut checks, &setup.environment, &setup.plan.runtime_socket()).await?
    {
        setup.provide_images(&mut checks, &runtime_info, &images).await?;
    }
    // A member may have gone down during the question and the pulls.
    etcd::check(&mut checks, setup, &proposal.api, &work.replacements).await?;
    checks.conclude()?;

    proposal.carry_out(step).await?;
    let changes_address = proposal.publication.as_ref().is_some_and(|it| it.virtual_address.is_some());
    if let Some(address) = request.options.virtual_address.flatten().filter(|_| !changes_address) {
        // An earlier run may have stored it, and then waited in vain.
        virtual_address::wait_until_held(setup, &proposal.api, address, step).await?;
    }
    setup.environment.note_applied(|applied| applied.file = run.file.clone().or(&applied.file))?;
    note_reached(setup, &proposal.api, proposal.wanted.clone(), step).await?;
    step.output(format!("{} is at the stored settings.", setup.plan.name));
    virtual_address::advise(proposal, step);
    proposal.name_nodes_behind(step).await
}

struct Run<'a> {
    request: &'a Request,
    proposal: Proposal,
    stored: Settings,
    /// The documents that the file has.
    file: Settings,
    conflicts: Vec<Fault>,
}

impl<'a> Run<'a> {
    async fn prepare(request: &'a Request, is_for_real: bool, step: &Step) -> Result<Self> {
        let Request { configuration, options } = request;
        let environment = Rc::new(Environment::new(options));
        environment.permit("change a running node")?;
        let local = Local::examine(&environment)?;
        relocation::refuse_unsettled(&environment)?;
        relocation::lost_address(&environment).await?.map_or(Ok(()), Err)?;
        refuse_unfinished_upgrade(&environment.files)?;
        refuse_changes_from_worker(request, &local)?;
        let timeouts = configuration.init.timeouts;
        if is_for_real {
            environment.lock().await?;
            swap::resume(&local.setup_alone_for(&environment, request).await?, step).await?;
        }

        let api = match &options.kubeconfig {
            Some(path) => environment.api_at(path, timeouts.kubernetes_api_call).await?,
            None => local.api(&environment, timeouts.kubernetes_api_call).await?,
        };
        let stored = store::read(&api, local.is_control_plane(), step).await?;
        let setup = as_requested(local.setup(&environment, stored.cluster()?, options).await?, request, step)?;

        let is_in_file = |kind| has_kind(configuration, kind);
        let mut file = Settings::of_file(configuration, &setup.plan);
        Document::OF_FILES.iter().filter(|(_, kind)| !is_in_file(*kind)).for_each(|(it, _)| drop(file.0.remove(it)));
        let (applied, defaults) = (environment.applied()?, Settings::of_file(&Configuration::default(), &setup.plan));
        let (mut wanted, conflicts) =
            stored.merge(&file, Some(&applied.file), &applied.given.unwrap_or_default(), &defaults);
        warn_of_what_stays(&wanted, &file, &applied.file, step);
        // With a file, the flag has been laid over that.
        if let Some(endpoint) =
            configuration.cluster.control_plane_endpoint.as_ref().filter(|_| !is_in_file(Kind::Cluster))
        {
            let control_plane_endpoint = Some(endpoint.or_port(setup.plan.endpoint.port()));
            let cluster = ClusterConfiguration { control_plane_endpoint, ..wanted.cluster()? };
            wanted = wanted.with_cluster(&cluster);
        }
        let keys = own_keys::with_flags(wanted.own_keys(), options)?;
        own_keys::warn_of_idle_flags(&keys, options, &local, step)?;
        if is_in_file(Kind::Init) {
            warn_of_node_settings(configuration, &setup, step);
        }
        let proposal =
            Proposal::new(&setup, api, stored.clone(), wanted.with(Document::Nodectl, json!(keys)).or(&file), step)
                .await?;
        Ok(Self { request, proposal, stored, file, conflicts })
    }

    fn checks<'b>(&'b self, step: &'b Step) -> Checks<'b> {
        Checks::new(step, &self.request.configuration.init.node_registration.ignore_preflight_errors)
    }

    /// Shows the change, and fails with all that stands against it.
    async fn review(&self, step: &Step) -> Result<()> {
        let (proposal @ Proposal { setup, .. }, options) = (&self.proposal, &self.request.options);
        let mut conflicts = [self.conflicts.clone(), proposal.conflicts()].concat();
        // On a node with no record, what looks like an edit may be a patch that nobody here knows of.
        let knows_patches = setup.environment.applied()?.inputs.is_some() || !setup.patches.is_empty();
        for edit in proposal.undone_edits(step).await? {
            match edit.is_dropped && !knows_patches {
                true => conflicts.push(edit.fault.help("if a patch put it there, pass --patches once")),
                false => step.warn(edit.fault.help("to keep it, put it in the stored settings or in a patch")),
            }
        }
        step.output(proposal.describe()?);
        refuse_conflicts(conflicts, options.forces_conflicts, step)?;
        fixed::refuse_changes(setup, &proposal.baseline.plan.cluster, step).await?;
        let unreadable = proposal.unreadable(step).await?;
        let ignored = &self.request.configuration.init.node_registration.ignore_preflight_errors;
        if options.is_forced || stored_data::is_waived(ignored) {
            unreadable.into_iter().for_each(|fault| step.warn(fault));
        } else {
            stored_data::refusal(unreadable, "--force").into_result()?;
        }
        let mut checks = self.checks(step);
        proposal.check(&mut checks).await?;
        Ok(checks.conclude()?)
    }
}

fn has_kind(file: &Configuration, kind: Kind) -> bool {
    file.kinds().any(|other| other == kind)
}

fn refuse_changes_from_worker(Request { configuration, options }: &Request, local: &Local) -> Result<(), Fault> {
    let changes_cluster = own_keys::is_any_given(options)
        || configuration.cluster.control_plane_endpoint.is_some()
        || Document::OF_FILES.iter().any(|(_, kind)| has_kind(configuration, *kind));
    if changes_cluster && !local.is_control_plane() {
        let fault = Fault::new(format!("{} is a worker, and may not change the cluster's settings", local.name));
        return Err(
            fault.help("store them from a control plane, and then run `nodectl config apply` here with no file")
        );
    }
    Ok(())
}

/// The node keeps its inputs of last time, but for those that the request gives.
fn as_requested(mut setup: Setup, Request { configuration, options }: &Request, step: &Step) -> Result<Setup> {
    let init = &configuration.init;
    setup.timeouts = init.timeouts;
    setup.plan.registration.ignore_preflight_errors = init.node_registration.ignore_preflight_errors.clone();
    if let Some(flags) = &options.agent_flags {
        setup.plan.registration.kubelet_extra_args = flags.clone();
    }
    let mut setup = proposal::as_last_time(setup)?;
    if has_kind(configuration, Kind::Init) {
        setup.timeouts = init.timeouts;
    }
    if init.patches.directory.is_some() {
        setup.patches = read_patches(&setup.environment.files, &init.patches, step)?;
    }
    Ok(setup)
}

/// The first time that a node is given a file, there is no telling what was taken out of it.
fn warn_of_what_stays(wanted: &Settings, file: &Settings, last: &Settings, step: &Step) {
    // kubeadm spells out what is unset.
    let is_set = |value: &Value| {
        ![json!(""), json!("0s"), json!("0"), json!(0), json!(false), json!({}), json!([])].contains(value)
    };
    for (document, changes) in wanted.changes_to(file).into_iter().filter(|(it, _)| !last.0.contains_key(it)) {
        let stays = |it: &&Change| {
            it.is_telling() && it.old.as_ref().is_some_and(is_set) && !it.path.starts_with(&["kubernetesVersion"])
        };
        let show = |it: &Change| format!("{}: {}", it.path, it.path.show(it.old.as_ref()));
        let kept: Vec<_> = changes.iter().filter(stays).map(show).collect();
        if !kept.is_empty() {
            let fault = Fault::new(format!("these are in {} and not in the file, and they stay", document.holder()));
            let help = "this node has not had the file before; to remove one, edit the ConfigMap";
            step.warn(fault.evidence(kept).help(help));
        }
    }
}

/// A file is often the one that `init` had, but its `InitConfiguration` is about one node, which may be another.
fn warn_of_node_settings(file: &Configuration, setup: &Setup, step: &Step) {
    let (given, own) = (&file.init.node_registration.kubelet_extra_args, &setup.plan.registration.kubelet_extra_args);
    if given.0.iter().any(|flag| !own.0.contains(flag)) {
        let fault = Fault::new("the file's kubeletExtraArgs are not this node's, and are not applied");
        step.warn(fault.help("a node's own flags change when its `init` or `join` is run again"));
    }
}

fn refuse_conflicts(mut conflicts: Vec<Fault>, is_forced: bool, step: &Step) -> Result<(), Faults> {
    if is_forced {
        conflicts.drain(..).for_each(|fault| step.warn(Fault::new(fault.message)));
    }
    let last = Fault::new("this would undo an edit that was made since, so nothing has been changed");
    let help = format!("make the two agree, or pass {} to overwrite the edit", Flag::ForceConflicts);
    conflicts.extend((!conflicts.is_empty()).then(|| last.help(help)));
    Faults(conflicts).into_result()
}
