//! Adds a control plane's etcd member: as a learner, which no quorum counts on until it has caught up.

mod reachability;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::etcd::Peer;
use nodectl_cluster::manifests::{self, Component, Manifest};
use nodectl_host::etcd_data;

use super::Join;
use crate::clients::etcd::{self, Etcd, Member};
use crate::etcd::member_health::MemberHealth;
use crate::runner::Step;
use crate::setup::Setup;
use crate::setup::control_plane::write_manifest;
use crate::setup::watch::Watch;
use crate::waiting::{Poll, until};

const WITHDRAWAL_LIMIT: Duration = Duration::from_secs(30);

pub async fn check(join: &Join, step: &Step) -> Result<()> {
    let Some(setup) = with_local_etcd(join, step).await? else { return Ok(()) };
    let check = async {
        let (own, etcd) = (Peer::local(&setup.plan)?, connect(join, setup, step).await?);
        // Without a quorum too, which a dead predecessor may be the very reason for.
        let known = patiently(setup, "reach etcd", step, async || {
            Ok(etcd.known_members().await.map_err(|error| error.to_string()))
        });
        let member_health = MemberHealth::check(&etcd, known.await?).await;
        let is_new = !member_health.members().any(|member| member.is_at(&own.url));
        let absent = member_health.faults().into_iter().filter(|_| is_new || !member_health.has_quorum());
        absent.for_each(|fault| step.suspect(fault));
        refuse_predecessor(setup, &own, &member_health.members().cloned().collect::<Vec<_>>())?;
        let images = setup.plan.images(setup.release(step).await?);
        let image = setup.plan.cluster.etcd.local().map(|local| images.etcd(local).reference).filter(|_| is_new);
        if let Some(fault) = image.and_then(|image| member_health.too_old_for(&image, &own.url)) {
            return Err(fault.help("finish the upgrade first: `nodectl upgrade plan` says what to run").into());
        }
        let members = members(setup, &etcd, step).await?;
        step.note(format!("etcd has a quorum; members: {}", members.len()));
        Ok(())
    };
    join.environment.act(step, "check etcd's members", check).await
}

pub async fn join(join: &Join, step: &Step) -> Result<()> {
    let Some(setup) = with_local_etcd(join, step).await? else { return Ok(()) };
    let own = Peer::local(&setup.plan)?;
    let admit = async { admit(join, setup, &own, step).await };
    let mut peers = join.environment.act(step, "add this node to etcd as a learner", admit).await?;
    peers.push(own.clone());
    // etcd reads its peers from its flags only on its first start. Changing them later would restart it for nothing.
    let settled = written_peers(setup)?.filter(|_| has_data(setup));
    write_manifest(setup, Component::Etcd, &settled.unwrap_or(peers), step).await?;
    join.environment.act(step, "promote the learner once it has caught up", promote(join, setup, &own, step)).await
}

/// Takes out the member that this run added. Left in, it would count against the quorum or block the next join.
pub async fn withdraw(join: &Join, step: &Step) {
    let withdraw = async {
        let setup = &join.cluster(step).await?.setup;
        let (own, etcd) = (Peer::local(&setup.plan)?, connect(join, setup, step).await?);
        let attempt = async || {
            let removal = async {
                let found = etcd.members().await?.into_iter().find(|member| member.is_at(&own.url));
                match found {
                    Some(member) => etcd.remove(member.id).await,
                    None => Ok(()),
                }
            };
            Ok(removal.await.map_or_else(|error| Poll::NotYet(error.to_string()), Poll::Done))
        };
        until(WITHDRAWAL_LIMIT, attempt).await?.map_err(anyhow::Error::msg)?;
        etcd_data::retire_manifest(&join.environment.files)?;
        // The other components cannot work without it, and would only pile up back-off for the next run.
        let mut written = setup.components().filter(|_| !step.is_alone());
        written.try_for_each(|component| join.environment.files.remove(component.manifest_path()).map(drop))
    };
    match withdraw.await {
        Ok(()) => step.notice("this node's etcd member has been taken out again"),
        Err(error) => step.warn(
            Fault::new(format!("cannot take this node's etcd member out again: {error:#}"))
                .help("run the same command again to finish the join, or `nodectl reset` to leave"),
        ),
    }
}

async fn with_local_etcd<'a>(join: &'a Join, step: &Step) -> Result<Option<&'a Setup>> {
    Ok(join.control_plane(step).await?.filter(|setup| setup.plan.cluster.etcd.local().is_some()))
}

/// A client of the other members, and of this node's own only as a last resort.
async fn connect(join: &Join, setup: &Setup, step: &Step) -> Result<Etcd> {
    let (api, limit) = (join.admin_api().await?, setup.timeouts.etcd_api_call);
    // A new cluster's mirror pods appear a moment after `init` returns.
    let look = async || {
        let urls = etcd::advertised_urls(&api, step).await?;
        Ok(if urls.is_empty() { Poll::NotYet(String::new()) } else { Poll::Done(urls) })
    };
    let mut urls = until(limit, look).await?.ok().context("the cluster has no etcd pod that tells its address")?;
    let own = manifests::etcd::client_url(setup.plan.local_api()?.ip());
    urls.sort_by_key(|url| *url == own);
    Etcd::connect(&join.environment.files, &setup.plan.cluster.certificates_dir, &urls)
}

async fn members(setup: &Setup, etcd: &Etcd, step: &Step) -> Result<Vec<Member>> {
    patiently(setup, "reach etcd", step, async || Ok(etcd.members().await.map_err(|error| error.to_string()))).await
}

/// A member with this node's name or address that is not this node's cannot be replaced in passing.
fn refuse_predecessor(setup: &Setup, own: &Peer, members: &[Member]) -> Result<(), Fault> {
    let is_predecessor = |member: &&Member| match member.is_at(&own.url) {
        true => !member.is_learner && !has_data(setup),
        false => member.name == own.name,
    };
    let Some(member) = members.iter().find(is_predecessor) else { return Ok(()) };
    let urls = member.peer_urls.join(",");
    let message = format!("etcd still has a member {} at {urls}, which this node cannot stand in for", member.name);
    let help = format!(
        "if it is this node's, advertise that address; \
         if it is gone, run `nodectl etcd remove-member {:x}` on a control plane",
        member.id
    );
    Err(Fault::new(message).help(help))
}

/// Makes this node a learner unless it is a member, and gives the other members.
async fn admit(join: &Join, setup: &Setup, own: &Peer, step: &Step) -> Result<Vec<Peer>> {
    let etcd = connect(join, setup, step).await?;
    let attempt = async || {
        let members = match etcd.members().await {
            Ok(members) => members,
            Err(error) => return Ok(Err(error.to_string())),
        };
        refuse_predecessor(setup, own, &members)?;
        let (found, others): (Vec<_>, Vec<_>) = members.into_iter().partition(|member| member.is_at(&own.url));
        if found.iter().all(|member| member.is_learner) {
            join.has_added_member.set(true);
        }
        if found.is_empty() {
            // A member that was taken out cannot come back with its old data, which is still not ours to delete.
            if let Some(aside) = etcd_data::set_aside(&data_directory(setup))? {
                step.notice(format!("the data of an earlier member is set aside in {}", aside.display()));
            }
            // etcd takes one learner at a time, and none while a member is down or has only just joined.
            if let Err(error) = etcd.add_learner(&own.url).await {
                return Ok(Err(error.to_string()));
            }
            step.note(format!("adding {} to etcd as a learner", own.name));
        }
        let peers = |member: Member| {
            let name = member.label();
            member.peer_urls.into_iter().map(move |url| Peer { name: name.clone(), url })
        };
        Ok(Ok(others.into_iter().flat_map(peers).collect()))
    };
    let others: Vec<_> = patiently(setup, "add a member to etcd", step, attempt).await?;
    // Once there is a manifest, the port is etcd's.
    if join.has_added_member.get() && !join.environment.files.exists(Component::Etcd.manifest_path()) {
        reachability::check(&etcd, own, &others, setup.timeouts.etcd_api_call, step).await?;
    }
    Ok(others)
}

async fn promote(join: &Join, setup: &Setup, own: &Peer, step: &Step) -> Result<()> {
    let (watch, etcd) = (Watch::of(setup)?, connect(join, setup, step).await?);
    let attempt = async || {
        watch.rule_out_faults(step).await?;
        let promotion = async {
            let member = etcd.members().await?.into_iter().find(|member| member.is_at(&own.url));
            let member = member.context("the learner is no longer a member")?;
            if member.is_learner {
                // An empty name means that it has not started, however little there is to catch up with.
                anyhow::ensure!(!member.name.is_empty(), "the learner has not started");
                etcd.promote(member.id).await?;
                step.note(format!("{} has caught up, and now votes", own.name));
            }
            anyhow::Ok(())
        };
        Ok(promotion.await.map_err(|error| error.to_string()))
    };
    patiently(setup, "promote this node's etcd member", step, attempt).await
}

/// Repeats an attempt for as long as its inner result says why it could not be done yet.
async fn patiently<T>(
    setup: &Setup,
    what: &str,
    step: &Step,
    attempt: impl AsyncFn() -> Result<Result<T, String>>,
) -> Result<T> {
    let limit = setup.timeouts.etcd_api_call;
    let look = async || {
        let waiting = |why: &String| step.waiting(format!("waiting to {what}: {why}"));
        Ok(attempt().await?.inspect_err(waiting).map_or_else(Poll::NotYet, Poll::Done))
    };
    Ok(until(limit, look).await?.map_err(|why| {
        Fault::new(format!("cannot {what} within {limit}: {why}"))
            .help("every member must be up, and control planes must reach each other on ports 2379 and 2380")
    })?)
}

fn data_directory(setup: &Setup) -> PathBuf {
    setup.environment.files.resolve(setup.plan.cluster.etcd.local().map_or("", |etcd| &etcd.data_dir))
}

fn has_data(setup: &Setup) -> bool {
    data_directory(setup).join("member").exists()
}

fn written_peers(setup: &Setup) -> Result<Option<Vec<Peer>>> {
    let manifest = setup.environment.files.read(Component::Etcd.manifest_path())?;
    let manifest = manifest.and_then(|manifest| Manifest::parse(&manifest).ok());
    Ok(manifest.map(|manifest| manifest.etcd_peers()))
}
