//! A second run converges on the cluster that is here. Whatever is ignored or skipped, it never makes another.

use anyhow::Result;
use nodectl_cluster::config::Configuration;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::manifests::{self, Component};
use nodectl_cluster::paths;
use nodectl_cluster::record::{NodeRecord, Role};
use nodectl_cluster::settings::{Applied, Document, NodeSettings, Settings};
use nodectl_cluster::version::VersionRequest;
use nodectl_host::pki::read_kubeconfig;
use nodectl_host::virtual_address::candidacy;

use super::Init;
use crate::clients::api::Api;
use crate::converge::Work;
use crate::request::Options;
use crate::runner::{Selection, Step};
use crate::settings::proposal::Proposal;
use crate::settings::rerun::{self, Given, Written};
use crate::settings::{self, fixed, store};
use crate::setup::Setup;
use crate::setup::control_plane::{self, refuse_what_is_an_upgrade};

const START_OVER: &str = "to make a new cluster here, run `nodectl reset` first";

/// `version` is as it was asked for, since an earlier run may have settled it since.
pub fn given(
    configuration: &Configuration,
    version: VersionRequest,
    setup: &Setup,
    options: &Options,
    earlier: Applied,
) -> Given {
    let (plan, mut told) = (&setup.plan, configuration.clone());
    if setup.bundle.is_none() {
        told.cluster.kubernetes_version = version;
    }
    let node = NodeSettings {
        advertise_address: plan.endpoint.advertise_address,
        bind_port: Some(plan.endpoint.port()),
        node_agent: options.node_agent,
        kubelet_extra_args: plan.registration.kubelet_extra_args.clone(),
        pod_network: options.pod_network,
        ..NodeSettings::default()
    };
    let [settings, file, defaults] =
        [told, configuration.as_written(), Configuration::default()].map(|it| Settings::of_file(&it, plan));
    Given { settings, file, defaults, earlier, forces_conflicts: options.forces_conflicts }
        .with_node(node, &setup.patches)
}

/// What this run makes of the settings that are there.
pub struct Merged {
    pub wanted: Settings,
    /// The cluster's API and its settings. While that is down, those that the node last reached have stood in.
    pub live: Option<(Api, Settings)>,
}

/// Where no settings are known, as after a first run that failed early, those that are given stand.
pub async fn merge(mut setup: Setup, given: &Given, step: &Step) -> Result<(Setup, Option<Merged>)> {
    let live = match rerun::live_api(&setup.environment, setup.timeouts.kubernetes_api_call).await {
        Some(api) => Some((api.clone(), store::read(&api, true, step).await?)),
        None => None,
    };
    let Some(stored) = live.as_ref().map(|(_, stored)| stored).or(given.earlier.reached.as_ref()) else {
        return Ok((setup, None));
    };
    let node = given.merged_node(&setup.environment, step)?;
    let mut stored = stored.clone();
    stored.0.remove(&Document::Node);
    let wanted = given.merged_into(&stored, step)?.or(&given.settings);
    setup.plan.endpoint.advertise_address = node.advertise_address;
    setup.plan.endpoint.bind_port = node.bind_port.unwrap_or_default();
    setup.plan.registration.kubelet_extra_args = node.kubelet_extra_args;
    setup.choices.agent = node.node_agent.unwrap_or(setup.choices.agent);
    Ok((given.with_later_inputs(setup.in_cluster(wanted.cluster()?))?, Some(Merged { wanted, live })))
}

pub fn written_by(selection: &Selection<Init>) -> Written {
    let phases = [
        ("etcd", Some(Component::Etcd)),
        ("control-plane/apiserver", Some(Component::ApiServer)),
        ("control-plane/controller-manager", Some(Component::ControllerManager)),
        ("control-plane/scheduler", Some(Component::Scheduler)),
        ("kubelet-start", None),
    ];
    phases.into_iter().filter(|(phase, _)| selection.count(phase) > 0).map(|(_, file)| file).collect()
}

/// Whether an earlier run has seen the control plane start. Until then its files are only what that run got wrong.
pub fn has_worked(setup: &Setup, given: &Given) -> Result<bool> {
    let kubeconfig = setup.environment.files.read(paths::KUBELET_KUBECONFIG)?.unwrap_or_default();
    Ok(given.earlier.reached.is_some() || String::from_utf8_lossy(&kubeconfig).contains(paths::KUBELET_CLIENT_CURRENT))
}

pub async fn refuse_other_cluster(setup: &Setup, record: &NodeRecord, step: &Step) -> Result<()> {
    let (files, plan) = (&setup.environment.files, &setup.plan);
    let data = files.read(Component::Etcd.manifest_path())?.and_then(|etcd| manifests::etcd::data_directory(&etcd));
    // etcd starts first, and remembers its name and address from then on.
    let evidence = data.map_or_else(|| Component::ApiServer.manifest_path(), |directory| format!("{directory}/member"));
    if !files.exists(evidence) {
        return Ok(());
    }
    let mut settled = vec![("node name", record.name.to_string(), plan.name.to_string())];
    settled.extend(fixed::compare(setup, step).await?);
    if plan.cluster.control_plane_endpoint.is_none() {
        let administrator = read_kubeconfig(files, paths::ADMIN_KUBECONFIG).ok().flatten();
        let old = administrator.and_then(|kubeconfig| Some(kubeconfig.cluster().ok()?.server.clone()));
        let new = plan.cluster_api()?.url();
        settled.extend(old.map(|old| ("endpoint", old, new)));
    }
    let changed = settled.into_iter().filter(|(_, old, new)| old != new).map(|(what, old, new)| {
        let other_way = match what {
            fixed::VERSION => "run `nodectl upgrade plan`".into(),
            fixed::ADDRESS => format!("run `nodectl move --address {new}`"),
            _ => START_OVER.into(),
        };
        Fault::new(format!("init cannot change this cluster's {what} from {old} to {new}"))
            .help(format!("pass the flags and the configuration of the first run; or {other_way}"))
    });
    Faults(changed.collect()).into_result()?;
    refuse_what_is_an_upgrade(setup, step).await
}

/// In a cluster that runs, the address must be held before it can become the endpoint.
pub fn refuse_other_virtual_address(setup: &Setup, given: &Given, options: &Options) -> Result<()> {
    let Some(wanted) = options.virtual_address else { return Ok(()) };
    if !has_worked(setup, given)? || candidacy(&setup.environment.files)?.map(|it| it.address) == wanted {
        return Ok(());
    }
    let wanted = wanted.map_or("none".into(), |address| address.to_string());
    let fault = Fault::new(format!("init cannot change this cluster's virtual address to {wanted}"));
    Err(fault.help(format!("run `nodectl config apply --virtual-address {wanted}` first")).into())
}

pub fn refuse_joined_node(record: &NodeRecord) -> Result<(), Fault> {
    let joined = Fault::new(format!("this host has joined a cluster as {}", record.name)).help(START_OVER);
    if record.role == Role::FirstControlPlane { Ok(()) } else { Err(joined) }
}

/// Makes the changes on a control plane that runs. The phases that follow then find nothing left but to mend.
pub async fn converge(init: &Init, step: &Step) -> Result<()> {
    let Some(proposal) = &init.proposal else { return Ok(()) };
    rerun::converge(proposal, step).await
}

/// Makes the changes if they had to wait for the control plane, and writes down what this run was given.
pub async fn conclude(init: &Init, step: &Step) -> Result<()> {
    let conclude = async {
        let late;
        let proposal = match &init.proposal {
            Some(proposal) => proposal,
            None => {
                late = converge_late(init, step).await?;
                &late
            }
        };
        init.given.record(&init.setup.environment)?;
        if init.writes_every_file {
            settings::note_reached(&proposal.setup, &proposal.api, proposal.wanted.clone(), step).await?;
        }
        if proposal.is_empty() && !proposal.is_news(true) { Ok(()) } else { proposal.name_nodes_behind(step).await }
    };
    init.setup.environment.act(step, "store what has changed", conclude).await
}

async fn converge_late(init: &Init, step: &Step) -> Result<Proposal> {
    let api = init.api(step).await?;
    let stored = store::read(api, true, step).await?;
    let wanted = if init.has_uploaded.get() { stored.clone() } else { init.given.merged_into(&stored, step)? };
    let mut proposal = Proposal::new(&init.setup, api.clone(), stored, wanted.or(&init.given.settings), step).await?;
    if init.writes_every_file {
        refuse_what_is_an_upgrade(&proposal.setup, step).await?;
        control_plane::refuse_unreadable(&proposal.setup, step).await?;
    } else {
        proposal.work = Work::default();
    }
    // Its files have been judged before they were written, which leaves the add-ons.
    rerun::refuse_undoing(&proposal, &init.given, &Written::new(), step).await?;
    rerun::converge(&proposal, step).await?;
    Ok(proposal)
}
