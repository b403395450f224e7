//! `move`: gives a node another address, before or after its host has lost the old one.
//!
//! The cluster may be down, so the node's files are not made anew from its settings: only the address in them changes.
//! The move is written down first, and is over only when nothing uses the old address.

mod address;
mod cluster;
mod etcd;
pub(crate) mod files;

use std::net::IpAddr;
use std::rc::Rc;

use anyhow::Result;
use nodectl_cluster::config::ApiEndpoint;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::names::Endpoint;
use nodectl_cluster::paths::RELOCATION;
use nodectl_cluster::pki::Identity;
use nodectl_cluster::relocation::Relocation;
use nodectl_host::addresses;
use nodectl_host::durable::PRIVATE;
use nodectl_host::endpoint::Redirect;

pub(crate) use self::address::{flagged, lost_address, refuse_unfit};
pub(crate) use self::cluster::finish;
use crate::converge::{self, Work, swap};
use crate::environment::Environment;
use crate::local::Local;
use crate::preflight::{Checks, confirm, manifests};
use crate::request::Request;
use crate::runner::{Flag, Step};
use crate::settings::endpoint;
use crate::setup::control_plane::refuse_unfinished_upgrade;

pub async fn to_address(request: &Request, address: IpAddr, step: &Step) -> Result<()> {
    let (environment, local) = admit(request).await?;
    let (files, timeouts) = (&environment.files, request.configuration.init.timeouts);
    let setup = local.setup_alone_for(&environment, request).await?;
    let present = address::present(&local, &environment, step).await?;
    refuse_unfit(address, &present, &environment).await?;
    let own = addresses::all_addresses().await?;
    let left = address::to_leave(present, address, &own, local.is_control_plane());
    let relocation = Relocation::new(left, address, unfinished(&environment)?);
    if relocation.from.is_empty() {
        step.output(format!("{} is at {address} already.", local.name));
        return Ok(());
    }
    let has_old = relocation.from.iter().any(|old| own.contains(old));
    if has_old {
        swap::resume(&setup, step).await?;
    }
    // `resume` may have put a manifest back.
    let local = Local::examine(&environment)?;
    let setup = local.setup_alone_for(&environment, request).await?;
    let api = local.api(&environment, timeouts.kubernetes_api_call).await?;
    let work = Work { is_for_good: !has_old, ..files::work(&setup, &relocation, has_old)? };
    let mut checks = Checks::new(step, &request.configuration.init.node_registration.ignore_preflight_errors);
    work.certificates.iter().filter_map(|it| it.obstacle(&setup)).for_each(|fault| checks.refuse("ExternalCA", fault));
    if local.is_control_plane() {
        manifests::check(&mut checks, files, local.agent())?;
    }
    if has_old {
        converge::etcd::check(&mut checks, &setup, &api, &work.replacements).await?;
    }
    address::refuse_taken(&mut checks, &local, &api, address).await;
    checks.conclude()?;
    if !work.is_empty() {
        step.output(files::describe(&setup, &work)?);
        if !request.options.is_confirmed {
            confirm(&environment, step, &format!("Move {} to {address}?", local.name), "move", Flag::Yes).await?;
            // A member may have gone down during the question.
            if has_old {
                converge::etcd::check(&mut checks, &setup, &api, &work.replacements).await?;
                checks.conclude()?;
            }
        }
    }

    files.write(RELOCATION, relocation.to_json(), PRIVATE)?;
    let carry_out = async {
        if !has_old {
            // The manifests that it would bring back have the lost address.
            swap::give_up(&setup)?;
            etcd::update_peer_urls_early(&setup, &relocation, step).await;
        }
        let moved =
            |it: ApiEndpoint| ApiEndpoint { advertise_address: it.advertise_address.map(|it| relocation.of(it)), ..it };
        let moved = Local { endpoint: local.endpoint.clone().map(moved), ..local };
        let api = moved.api(&environment, timeouts.kubernetes_api_call).await?;
        work.carry_out(&setup, &api, step).await?;
        finish(&environment, request, &relocation, step).await
    };
    carry_out.await.inspect_err(|_| step.warn(unfinished_fault(&relocation)))
}

/// For a node that could not hear of the cluster's new endpoint, or has no agent of nodectl's to follow it.
pub async fn to_endpoint(request: &Request, endpoint: &Endpoint, step: &Step) -> Result<()> {
    let (environment, local) = admit(request).await?;
    let (files, server) = (&environment.files, endpoint.or_port(ApiEndpoint::DEFAULT_PORT).url());
    let setup = local.setup_alone(&environment, &request.options).await?;
    endpoint::prove(&setup, &server).await?;
    let own = local.address().map(|own| Endpoint::from(own).url());
    let follows = |identity, present: &str| {
        matches!(identity, Identity::Admin | Identity::SuperAdmin) || own.as_deref() != Some(present)
    };
    let kubeconfigs = Redirect::of_each(files, |identity, present| follows(identity, present).then(|| server.clone()))?;
    let mut work = Work { kubeconfigs, ..Work::default() };
    if converge::agent::is_unproven(files) {
        work.agent = vec![files::flags_as_they_are(files)?];
    }
    if !work.is_empty() {
        step.output(files::describe(&setup, &work)?);
        if !request.options.is_confirmed {
            confirm(&environment, step, &format!("Point {} at {server}?", local.name), "move", Flag::Yes).await?;
        }
    }
    let api = environment.api_through(local.kubeconfig(), &server, setup.timeouts.kubernetes_api_call).await?;
    work.carry_out(&setup, &api, step).await?;
    endpoint::note_server(&setup, &api, step).await?;
    step.output(format!("{} reaches the cluster at {server}.", local.name));
    Ok(())
}

async fn admit(request: &Request) -> Result<(Rc<Environment>, Local)> {
    let environment = Rc::new(Environment::new(&request.options));
    environment.permit("move this node")?;
    let local = Local::examine(&environment)?;
    environment.lock().await?;
    refuse_unfinished_upgrade(&environment.files)?;
    swap::restore_missing_manifest(&environment.files)?;
    Ok((environment, local))
}

pub(crate) fn unfinished(environment: &Environment) -> Result<Option<Relocation>> {
    let found = environment.files.read(RELOCATION)?.map(|bytes| Relocation::from_json(&bytes)).transpose();
    Ok(found.map_err(|fault| fault.at(RELOCATION))?)
}

pub(crate) fn unfinished_fault(Relocation { to, .. }: &Relocation) -> Fault {
    Fault::new(format!("this node's move to {to} has not finished"))
        .help(format!("run `nodectl move --address {to}` again"))
}

/// No other command can make the node's files while it is between two addresses.
pub(crate) fn refuse_unsettled(environment: &Environment) -> Result<()> {
    match unfinished(environment)?.filter(|relocation| !relocation.only_names_are_left) {
        Some(relocation) => Err(unfinished_fault(&relocation).into()),
        None => Ok(()),
    }
}
