//! `config validate`: has the code of each command judge the documents that it would read.
//!
//! The file may be meant for another machine, so this one's files, runtime and network have no say.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::rc::Rc;

use anyhow::Result;
use nodectl_cluster::addons::{coredns, kube_proxy};
use nodectl_cluster::config::{self, Configuration, Discovery, Kind};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::patches::Patches;
use nodectl_cluster::record::{PodNetwork, Role};
use nodectl_cluster::version::Wanted;
use nodectl_cluster::{node_setup, releases};
use nodectl_host::files::Files;

use crate::environment::Environment;
use crate::init::Init;
use crate::join::Join;
use crate::preflight::{Checks, machine, ranges};
use crate::request::{Options, Request};
use crate::reset::Reset;
use crate::runner::{Event, Selection, Step, Workflow, faults_of};
use crate::setup::agent::Instructions;
use crate::setup::first_control_plane::settle;
use crate::setup::{Setup, control_plane, read_patches};
use crate::upgrade;

/// The root of a machine that has no files at all.
const EMPTY_ROOT: &str = "/nonexistent";
/// Those of that machine, from the ranges for documentation.
const ADDRESSES: [IpAddr; 2] =
    [IpAddr::V4(Ipv4Addr::new(192, 0, 2, 1)), IpAddr::V6(Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1))];

/// Takes a request whose documents have passed [`Configuration::check`].
pub async fn run(request: &Request, step: &Step) -> Result<(), Faults> {
    let has = |kind| request.configuration.kinds().any(|own| own == kind);
    let mut outcomes = Vec::new();
    // `join` and `upgrade` take the cluster's documents from the cluster.
    if has(Kind::Init) || Init::KINDS.iter().copied().any(has) && !has(Kind::Join) && !has(Kind::Upgrade) {
        outcomes.extend([skipped_phases::<Init>(request), as_init(request, step).await]);
    }
    if has(Kind::Join) {
        outcomes.extend([skipped_phases::<Join>(request), as_join(request, step).await]);
        outcomes.extend((!has(Kind::Inventory)).then(|| names_cluster(&request.configuration.join.discovery)));
    }
    if has(Kind::Upgrade) {
        let sections = &request.configuration.upgrade;
        let configured = [&sections.apply.patches, &sections.node.patches].into_iter().flatten();
        outcomes.extend([skipped_phases::<upgrade::Apply>(request), skipped_phases::<upgrade::Node>(request)]);
        outcomes.extend(configured.map(|configured| patches(request, configured, step).map(drop)));
    }
    outcomes.push(skipped_phases::<Reset>(request));
    let mut faults = Faults::default();
    faults.extend(outcomes.into_iter().filter_map(Result::err).flat_map(|error| faults_of(&error)));
    faults.into_result()
}

fn skipped_phases<W: Workflow>(request: &Request) -> Result<()> {
    Selection::all_but(W::PHASES, W::run_settings(&mut request.configuration.clone()).0)?;
    Ok(())
}

async fn as_init(request: &Request, step: &Step) -> Result<()> {
    let configuration = &request.configuration;
    let patches = patches(request, &configuration.init.patches, step)?;
    let setup = imagine(configuration.clone(), &request.options).await?.with(configuration.init.timeouts, patches);
    let mut checks = Checks::new(step, &setup.plan.registration.ignore_preflight_errors);
    if setup.choices.pod_network == PodNetwork::Builtin {
        ranges::check_each_other(&mut checks, &setup.plan.cluster.networking, true);
    }
    machine::address_family(&mut checks, &setup.plan)?;
    checks.conclude()?;
    control_plane::rehearse_manifests(&setup, step).await?;
    if !setup.plan.cluster.dns.disabled {
        coredns::objects(&setup.plan, setup.release(step).await?, &setup.patches, coredns::DEFAULT_REPLICAS)?;
    }
    if !setup.plan.cluster.proxy.disabled {
        kube_proxy::patched(kube_proxy::workload(&setup.plan, setup.release(step).await?), &setup.patches)?;
    }
    instruct_agent(&setup, configuration, step).await
}

/// What the patches are applied to is in the cluster, so they can only be read.
async fn as_join(request: &Request, step: &Step) -> Result<()> {
    let join = &request.configuration.join;
    patches(request, &join.patches, step)?;
    let mut configuration = Configuration::default();
    configuration.init.node_registration = join.node_registration.clone();
    let options = Options { pod_network: Some(PodNetwork::None), ..request.options.clone() };
    let mut setup = imagine(configuration.clone(), &options).await?;
    setup.choices.role = if join.control_plane.is_some() { Role::ControlPlane } else { Role::Worker };
    instruct_agent(&setup, &configuration, step).await
}

fn names_cluster(discovery: &Discovery) -> Result<()> {
    let fault = Fault::new("discovery: there is no word of which cluster to join")
        .help("give it bootstrapToken or file, as `nodectl config print join-defaults` shows");
    if discovery.bootstrap_token.is_none() && discovery.file.is_none() { Err(fault.into()) } else { Ok(()) }
}

fn patches(request: &Request, configured: &config::Patches, step: &Step) -> Result<Patches> {
    let files = Files::new(request.options.rootfs.clone(), true);
    if let Some(absent) = configured.directory.as_ref().filter(|directory| !files.resolve_input(directory).exists()) {
        let absent = files.resolve_input(absent);
        step.warn(Fault::new(format!("the patches are not checked, as this machine has no {}", absent.display())));
        return Ok(Patches::default());
    }
    read_patches(&files, configured, step)
}

/// A new node, on which a label stands for its built-in version.
async fn imagine(mut configuration: Configuration, options: &Options) -> Result<Setup> {
    let wanted = &mut configuration.cluster.kubernetes_version.wanted;
    if let Wanted::Label(label) = wanted {
        *wanted = Wanted::Exact(releases::fallback(label)?.clone());
    }
    let options = Options { rootfs: Some(EMPTY_ROOT.into()), dry_run: true, ..options.clone() };
    let mut setup = settle(Rc::new(Environment::new(&options)), &mut configuration, &options, None).await?;
    setup.plan.surroundings.addresses = ADDRESSES.into();
    Ok(setup)
}

async fn instruct_agent(setup: &Setup, configuration: &Configuration, step: &Step) -> Result<()> {
    let shared = node_setup::shared_configuration(&setup.plan.cluster, configuration.kubelet.as_ref());
    let listener = step.clone();
    let only_warnings = Step::new(move |event| {
        if let Event::Warning(fault) = event {
            listener.warn(fault);
        }
    });
    Instructions::new(setup, &shared, step).await?.write(&setup.environment.files, &only_warnings).map(drop)
}
